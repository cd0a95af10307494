import { beforeAll, expect, test } from 'vitest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { env } from '../predict/objects';
import { WIDGET_CRD } from '../predict/random-changes';
import { createBatch } from '../predict/real-deploys';
import { installCrds } from '../support/cluster';

/** A Rollout whose CRD says nothing of the pod inside it. */
const ROLLOUT_CRD = {
  ...WIDGET_CRD,
  metadata: { name: 'rollouts.argoproj.io' },
  spec: {
    group: 'argoproj.io',
    scope: 'Namespaced',
    names: { kind: 'Rollout', plural: 'rollouts' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

const schemas = createSchemaTable((_group, kind) => (kind === 'Widget' ? WIDGET_CRD : ROLLOUT_CRD));
const widget = (spec: object, metadata = {}) => ({
  apiVersion: 'random.example.com/v1',
  kind: 'Widget',
  metadata,
  spec,
});
const rollout = (text: string) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Rollout',
  spec: { template: { spec: { containers: [{ name: 'app', env: env(text) }] } } },
});
const listeners = (...entries) => widget({ listeners: entries });
const [tcp, udp] = ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol, weight: 1 }));
const owner = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', uid: 'one', name });

/** Each change, and the methods that refuse it. The others store it as it is written. */
const CHANGES = {
  'add-half-of-a-pair': [listeners(tcp), listeners(tcp, udp), 'none'],
  'remove-half-of-a-pair': [listeners(tcp, udp), listeners(udp), 'none'],
  'repeat-a-key': [listeners(tcp), listeners(tcp, tcp), 'all'],
  'repeat-a-default': [listeners(tcp), listeners(tcp, { port: 53 }), 'all'],
  'repeat-a-nested-key': [listeners(tcp), listeners({ ...tcp, headers: env('A=1 A=2') }), 'all'],
  'repeat-in-a-set': [widget({ tags: ['a'] }), widget({ tags: ['a', 'a'] }), 'all'],
  'remove-a-twin-from-an-unkeyed-list': [widget({ env: env('A=1 A=2') }), widget({ env: env('A=2') }), 'none'],
  'repeat-a-finalizer': [widget({}), widget({}, { finalizers: ['a.b/c', 'a.b/c'] }), 'server-side'],
  'repeat-an-owner': [widget({}), widget({}, { ownerReferences: [owner('one'), owner('two')] }), 'server-side'],
  'add-an-embedded-twin': [rollout('A=1'), rollout('A=1 A=2'), 'none'],
  'remove-an-embedded-twin': [rollout('A=1 A=2'), rollout('A=2'), 'none'],
};

beforeAll(() => installCrds([WIDGET_CRD, ROLLOUT_CRD]));

test.each([
  ['client-side', 'kubectl apply', 'kubectl apply'],
  ['server-side', 'kubectl apply --server-side', 'kubectl apply --server-side'],
  ['replace', 'kubectl create', 'kubectl replace'],
] as const)('%s', (method, create, update) => {
  const changes = Object.entries(CHANGES).map(([name, [old, wanted, refusedBy]]) => {
    const [before, after] = [old, wanted].map((object) => ({ ...object, metadata: { ...object.metadata, name } }));
    return { name, before, after, isRefused: refusedBy === 'all' || refusedBy === method };
  });
  const batch = createBatch();
  batch.deploy(
    create,
    changes.map(({ before }) => before),
  );
  const { stored, accepted } = batch.deploy(
    update,
    changes.map(({ after }) => after),
  );
  for (const { name, before, after, isRefused } of changes) {
    expect(accepted(name), name).toBe(!isRefused);
    expect(stored.get(name), name).toMatchObject(isRefused ? before : after);
    const { verdict } = predict({
      schema: schemas(after.apiVersion, after.kind),
      before,
      after,
      method,
      deployedWith: method,
    });
    expect(verdict, name).toBe(isRefused ? 'rejected' : 'ok');
  }
});

test("a client-side apply drops a null from free-form fields, such as a release's values", () => {
  const object = { ...rollout('A=1'), metadata: { name: 'demo' }, spec: { values: { kept: 1, gone: null } } };
  const stored = (command) => createBatch().deploy(command, [object]).stored.get('demo').spec.values;
  expect([stored('kubectl apply'), stored('kubectl apply --server-side')]).toEqual([{ kept: 1 }, object.spec.values]);
});
