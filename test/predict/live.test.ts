import { describe, expect, test } from 'vitest';
import { deployedWith, isHelmManaged, isLiveObject, LAST_APPLIED, lastApplied } from '../../server/src/predict/live';
import { MODES } from './modes';
import { deployment, ENV, env, predictionOf, service } from './objects';

const manager = (name: string, operation = 'Update', fieldsV1 = {}, time = '2026-01-01T00:00:00Z') => ({
  manager: name,
  operation,
  fieldsV1,
  time,
});
const applied = (manifest) => ({ annotations: { [LAST_APPLIED]: JSON.stringify(manifest) } });
const live = (object, metadata = {}) => ({
  ...object,
  metadata: { name: 'demo', uid: 'one', resourceVersion: '7', ...metadata },
  status: {},
});
const RELEASE = { annotations: { 'meta.helm.sh/release-name': 'demo' } };

test('a generated manifest is not a live object', () => {
  expect(isLiveObject({ metadata: { creationTimestamp: null }, status: {} })).toBe(false);
  expect(isLiveObject(live({}))).toBe(true);
});

test.each(['{"kind":', '[]', ''])('the annotation %j holds no manifest', (text) => {
  expect(lastApplied(live({}, { annotations: { [LAST_APPLIED]: text } }))).toBeUndefined();
});

test.each([
  ['kubectl apply', applied({}), [manager('kubectl-client-side-apply')], 'client-side', false],
  ['kubectl apply, managers not shown', applied({}), [], 'client-side', false],
  ['kubectl create', {}, [manager('kubectl-create'), manager('kubectl-edit')], 'create', false],
  ['kubectl create --save-config', applied({}), [manager('kubectl-create')], 'client-side', false],
  ['kubectl replace', {}, [manager('kubectl-replace'), manager('kubectl-create')], 'replace', false],
  ['kubectl, moved to server-side', applied({}), [manager('kubectl', 'Apply')], 'server-side', false],
  ['Helm 3', RELEASE, [manager('helm')], 'client-side', true],
  ['Helm 4', RELEASE, [manager('helm', 'Apply')], 'server-side', true],
  ['Helm, managers not shown', RELEASE, [], undefined, true],
  [
    'Argo CD, from a chart',
    { ...applied({}), labels: { 'app.kubernetes.io/managed-by': 'Helm' } },
    [manager('argocd-controller')],
    'client-side',
    false,
  ],
  ['Argo CD, server-side', {}, [manager('argocd-controller', 'Apply')], 'server-side', false],
  ['a Flux Kustomization', {}, [manager('kustomize-controller', 'Apply')], 'server-side', false],
  ['a Flux HelmRelease', RELEASE, [manager('helm-controller')], 'client-side', true],
  ['another applier', {}, [manager('pipeline', 'Apply', { 'f:spec': {} }), manager('scaler')], 'server-side', false],
  ['a controller', {}, [manager('operator')], undefined, false],
])('an object from %s', (_tool, metadata, managedFields, method, isHelm) => {
  const object = live({}, { ...metadata, managedFields });
  expect([deployedWith(object), isHelmManaged(object)]).toEqual([method, isHelm]);
});

describe('a live object with an injected sidecar and variable', () => {
  const running = (entries, metadata) => {
    const object = deployment({ env: [...env('INJECTED=1'), ...entries], imagePullPolicy: 'IfNotPresent' });
    object.spec.template.spec.containers.unshift({ name: 'proxy', image: 'example.com/proxy:1' });
    return live(object, metadata);
  };
  const owning = (entries) => ({
    'f:spec': {
      'f:template': {
        'f:spec': {
          'f:containers': { 'k:{"name":"app"}': { '.': {}, 'f:name': {}, 'f:image': {}, 'f:env': entries } },
        },
      },
    },
  });
  const owned = (name) => ({ [`k:{"name":"${name}"}`]: { '.': {}, 'f:name': {}, 'f:value': {} } });
  const after = deployment({ env: env('A=2') });

  test.each([
    ['apply', applied(deployment({ env: env('A=1 B=1') }))],
    ['helm3', { managedFields: [manager('helm', 'Update', owning({ ...owned('A'), ...owned('B') }))] }],
    ['helm4', { managedFields: [manager('helm', 'Apply', owning({ ...owned('A'), ...owned('B') }))] }],
  ])('keeps them through an ordinary edit by %s, and shows no difference', (mode, metadata) => {
    const { verdict, lists, written, stored } = predictionOf(running(env('A=1 B=1'), metadata), after, MODES[mode]);
    expect(verdict).toBe('ok');
    expect(lists['spec.template.spec.containers[1].env']).toEqual(expect.arrayContaining(env('INJECTED=1 A=2')));
    expect(stored).toEqual(written);
  });

  test.each([
    ['apply', applied(deployment({ env: env('A=1 A=2') }))],
    ['helm3', { managedFields: [manager('helm', 'Update', owning({ 'k:{"name":"A"}': {} }))] }],
  ])('loses both twins under %s, at the path of the manifest', (mode, metadata) => {
    const { differences } = predictionOf(running(env('A=1 A=2'), metadata), after, MODES[mode]);
    expect(differences).toEqual([{ path: ENV, orderOnly: false, expected: env('A=2'), actual: [] }]);
  });

  test('loses an entry whose twin was applied but never stored', () => {
    expect(predictionOf(running(env('A=1'), applied(deployment({ env: env('A=1 A=2') }))), after).verdict).toBe(
      'diverged',
    );
  });
});

test('the defaults and assigned node ports of a Helm object are not taken for removed fields', () => {
  const ports = [
    { name: 'udp', port: 53, protocol: 'UDP' },
    { name: 'web', port: 80 },
    { name: 'tcp', port: 53 },
  ];
  const stored = ports.map((port) => ({
    protocol: 'TCP',
    targetPort: port.port,
    nodePort: 31000 + port.port,
    ...port,
  }));
  const before = live(service(stored, 'NodePort'), RELEASE);
  expect(predictionOf(before, service(ports, 'NodePort'), { ...MODES.helm3, tool: undefined }).verdict).toBe('ok');
});

test('a default that a controller has changed is no difference', () => {
  const webhook = {
    name: 'a.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: 'https://a.invalid' },
  };
  const configuration = (fields) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    webhooks: [{ ...webhook, ...fields }],
  });
  const before = live(
    configuration({ namespaceSelector: { matchLabels: { system: 'no' } } }),
    applied(configuration({})),
  );
  expect(predictionOf(before, configuration({ timeoutSeconds: 5 })).verdict).toBe('ok');
});

test('two versions of a manifest that was exported from a cluster are manifests', () => {
  const [before, after] = [80, 81].map((containerPort) =>
    live(deployment({ ports: [{ name: 'web', containerPort }] })),
  );
  expect(predictionOf(before, after).verdict).toBe('ok');
});
