import { expect, test } from 'vitest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { collectLists } from '../../server/src/predict/lists';
import { compareChanges, comparePredictions } from '../predict/compare';
import { LEFTOVER_MODES, LEFTOVERS } from '../predict/leftovers';
import { deployment, ENV, predictionOf, service } from '../predict/objects';
import { seededRandom } from '../predict/random';
import { createBatch } from '../predict/real-deploys';
import { SERVER_SIDE_CHANGES, SERVER_SIDE_MODES } from '../predict/server-side-changes';

const seed = Number(process.env.SEED ?? 1);

test('the model agrees with the server on random changes in every mode', () => {
  const { outcomes, mismatches } = comparePredictions(seed, 80);
  expect(mismatches).toEqual([]);
  expect(Object.keys(outcomes).sort()).toEqual(['diverged', 'ok', 'rejected']);
});

test.each(SERVER_SIDE_MODES)('the model agrees with the server on nulls and defaults under %s', (mode) => {
  expect(compareChanges(mode, SERVER_SIDE_CHANGES).mismatches).toEqual([]);
});

test.each(LEFTOVER_MODES)('the model agrees with the server on fields that stay behind under %s', (mode) => {
  expect(compareChanges(mode, LEFTOVERS).mismatches).toEqual([]);
});

test('a live Helm 3 object does not show whether its manifest spelled out a default, which decides the next deploy', () => {
  const [udp, web] = [
    { name: 'udp', port: 53, protocol: 'UDP' },
    { name: 'web', port: 80 },
  ];
  const [spelled, omitted] = [{ protocol: 'TCP' }, {}].map((protocol) => {
    const batch = createBatch();
    const helm = (...ports) => batch.deploy('helm3 upgrade --install', [service(ports)]);
    const { spec, metadata } = helm(udp, web, { name: 'tcp', port: 53, ...protocol }).stored.get('demo');
    const isAccepted = helm(udp, { name: 'dns', port: 53 }, web).accepted('demo');
    return { live: [spec.ports, metadata.managedFields.map(({ fieldsV1 }) => fieldsV1)], isAccepted };
  });
  expect(spelled.live).toEqual(omitted.live);
  expect([spelled.isAccepted, omitted.isAccepted]).toEqual([false, true]);
});

test('Helm 3 leaves an injected entry in a custom list that spells out its defaults and is unchanged', () => {
  const [before, after] = ['old', 'new'].map((title) => ({
    apiVersion: 'random.example.com/v1',
    kind: 'Widget',
    spec: { title, listeners: [{ port: 81, protocol: 'TCP', weight: 1 }] },
  }));
  expect(compareChanges('helm3', [{ before, after, isInjected: true }])).toMatchObject({
    outcomes: { ok: 1 },
    mismatches: [],
  });
});

test('twins are paired off as kubectl pairs them in short lists, and do no worse than predicted in long ones', () => {
  const random = seededRandom(seed);
  // Sorted, reversed, cyclic, uniform and random keys.
  const patterns = [(at) => at >> 1, (at) => 500 - (at >> 1), (at) => at % 7, () => 0, () => random.below(40)];
  const changes = [5, 11, 12, 13, 30, 49, 50, 90, 400].flatMap((size) =>
    patterns.map((keyAt, pattern) => {
      const entries = Array.from({ length: size }, (_, at) => ({ name: `V${1000 + keyAt(at)}`, value: `old${at}` }));
      const added = entries.toSpliced(random.below(size), 0, { name: 'V1020x', value: 'new' });
      const keys = new Set();
      // One edit for each key keeps the patch in an order that kubectl accepts.
      const edited = added.map((entry) => (keys.size < keys.add(entry.name).size ? { ...entry, value: 'new' } : entry));
      return [entries, pattern < 2 ? edited : added].map((env) => ({
        ...deployment({ env }),
        metadata: { name: `long-${size}-${pattern}` },
      }));
    }),
  );
  const batch = createBatch();
  batch.deploy(
    'kubectl apply',
    changes.map(([before]) => before),
  );
  const { stored, accepted } = batch.deploy(
    'kubectl apply',
    changes.map(([, after]) => after),
  );
  const { shape } = createSchemaTable()('apps/v1', 'Deployment');
  for (const [before, after] of changes) {
    const { name } = after.metadata;
    const { verdict, lists, isWorstCase } = predictionOf(before, after);
    const real = collectLists(stored.get(name), shape);
    if (isWorstCase) {
      expect(collectLists(after, shape)[ENV].length, name).toBeGreaterThan(12);
      expect(accepted(name) ? ['diverged', 'rejected'] : ['rejected'], name).toContain(verdict);
    } else {
      expect([verdict !== 'rejected', lists], name).toEqual([accepted(name), real]);
    }
  }
});
