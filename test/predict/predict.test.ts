import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSchemaTable } from '../../server/src/kube/schema/table';
import { predict } from '../../server/src/predict/predict';
import { workingRollouts } from '../../server/src/predict/rollout';
import { MODES } from './modes';
import { changeOf, deployment, ENV, env, PORTS, predictionOf, service } from './objects';
import { seededRandom } from './random';
import { randomChange, WIDGET_CRD } from './random-changes';

const schemas = createSchemaTable(() => WIDGET_CRD);
const randomChanges = (options?) =>
  fc.nat().map((seed) => {
    const { before, after } = randomChange(seededRandom(seed), 'demo', options);
    return { before, after, schema: schemas(after.apiVersion, after.kind) };
  });

describe('no false alarm', () => {
  test.each(['apply', 'server-side', 'replace', 'helm3'])(
    '%s stores any valid change of lists with no shared key',
    (mode) => {
      fc.assert(
        fc.property(randomChanges({ twins: false, redraws: false }), (change) => {
          const { verdict, refusal, differences } = predict({ ...change, ...MODES[mode] });
          // What is left is true of the real tools, and has a test of its own below.
          fc.pre(!refusal?.isInManifest && refusal?.cause !== 'immutable');
          fc.pre(!JSON.stringify([change.before, change.after]).includes('"name":""'));
          fc.pre(!differences.some(({ path, orderOnly }) => orderOnly && path.endsWith('finalizers')));
          expect(verdict).toBe('ok');
        }),
      );
    },
  );

  test('a node port that is no longer pinned stays, and that is no fault', () => {
    const [before, after] = [service([{ port: 80, nodePort: 30080 }], 'NodePort'), service([{ port: 80 }], 'NodePort')];
    expect(predictionOf(before, after)).toMatchObject({
      verdict: 'ok',
      lists: { 'spec.ports': [{ nodePort: 30080 }] },
    });
  });

  test('a hook is created anew, so nothing of the old one is merged', () => {
    const [before, after] = ['A=1 A=2', 'A=2'].map((text) => deployment({ env: env(text) }));
    expect(predictionOf(before, after, { ...MODES.helm3, isRecreated: true }).verdict).toBe('ok');
    expect(predictionOf(before, after, MODES.helm3).verdict).toBe('diverged');
  });
});

describe('twins in a list of more than 12 entries', () => {
  const withOthers = (count, text) =>
    deployment({ env: [...env(text), ...Array.from({ length: count }, (_, index) => ({ name: `V${index}` }))] });

  test('may be paired either way, so a change is graded by the worse result', () => {
    expect(predictionOf(withOthers(9, 'A=1 A=2'), withOthers(10, 'A=1 A=2'))).not.toHaveProperty('isWorstCase');
    const change = changeOf(withOthers(10, 'A=1 A=2'), withOthers(11, 'A=1 A=2'));
    expect(predict(change)).toMatchObject({ verdict: 'diverged', isWorstCase: true });
    expect(workingRollouts(change)).toEqual(['replace', 'twice']);
  });

  test.each([
    ['the keys stay as they are', withOthers(20, 'A=1 A=2 B=1'), withOthers(20, 'A=1 A=2 B=2'), 'ok'],
    ['the twins are equal', withOthers(20, 'A=1 A=1'), withOthers(21, 'A=1 A=1'), 'ok'],
    ['both are deleted anyway', withOthers(20, 'A=1 A=2'), withOthers(20, 'A=2'), 'diverged'],
  ])('leave no doubt where %s', (_, before, after, verdict) => {
    const prediction = predictionOf(before, after);
    expect([prediction.verdict, prediction.isWorstCase]).toEqual([verdict, undefined]);
  });
});

describe('what the real tools do with no key shared', () => {
  test('a patch does not notice finalizers being sorted', () => {
    const held = (...finalizers) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { finalizers } });
    expect(predictionOf(held('a/b', 'a/a'), held('a/a', 'a/b')).differences).toMatchObject([{ orderOnly: true }]);
    expect(predictionOf(held('a/a', 'a/b'), held('a/b', 'a/a')).verdict).toBe('ok');
  });

  test('a pull secret with an empty name can be created, but never patched', () => {
    const object = deployment({}, { imagePullSecrets: [{ name: '' }] });
    expect(predictionOf(object, object)).toMatchObject({
      error: expect.stringContaining('has an entry with no name'),
      refusal: { cause: 'patch', isInManifest: false },
    });
  });

  test('the pod of a Job cannot change', () => {
    const job = (entries) => ({ ...deployment({ env: entries }), apiVersion: 'batch/v1', kind: 'Job' });
    expect(predictionOf(job(env('A=1')), job(env('A=2'))).refusal).toMatchObject({
      cause: 'immutable',
      path: ENV,
      key: 'A',
    });
    expect(predictionOf(job(env('A=1')), job(env('A=1'))).verdict).toBe('ok');
  });
});

describe('a refusal', () => {
  test('names the repeated name of a renumbered port', () => {
    const [before, after] = [80, 81].map((containerPort) => deployment({ ports: [{ name: 'web', containerPort }] }));
    expect(predictionOf(before, after, MODES['create-then-apply'])).toMatchObject({
      error: `${PORTS} would have the name "web" twice.`,
      refusal: { path: PORTS, key: 'web', cause: 'repeat', isInManifest: false },
    });
  });

  test('names the key whose entries stand apart', () => {
    const { refusal } = predictionOf(deployment({ env: env('Z=1') }), deployment({ env: env('Z=1 A=1 B=1 A=2') }));
    expect(refusal).toMatchObject({ path: ENV, key: 'A', cause: 'patch' });
  });

  test('comes for a Service whose whole spec is pruned', () => {
    const [before, after] = [[{ port: 80 }], []].map((ports) => ({ ...service([]), spec: { ports } }));
    expect(predictionOf(before, after, MODES['server-side']).error).toBe('spec.ports would be empty.');
  });

  test('comes for a device whose volume is no longer a claim', () => {
    const [before, after] = [{ persistentVolumeClaim: { claimName: 'disk' } }, { emptyDir: {} }].map((source) =>
      deployment(
        { volumeDevices: [{ name: 'disk', devicePath: '/dev/disk' }] },
        { volumes: [{ name: 'disk', ...source }] },
      ),
    );
    expect(predictionOf(before, after).refusal).toMatchObject({ key: '/dev/disk', isInManifest: true });
  });

  test('never holds an env value', () => {
    fc.assert(
      fc.property(randomChanges(), fc.constantFrom(...Object.values(MODES)), (change, mode) => {
        const [before, after] = JSON.parse(
          JSON.stringify([change.before, change.after]).replaceAll('"value":"', '"value":"hunter2'),
        );
        const { error, refusal } = predict({ ...change, before, after, ...mode });
        expect(JSON.stringify([error, refusal])).not.toContain('hunter2');
      }),
    );
  });
});

describe('any input', () => {
  test('a field of any type, anywhere, gives a verdict', () => {
    const spoil = (data, choices: number[], junk) => {
      const names = typeof data === 'object' && data ? Object.keys(data) : [];
      if (names.length === 0 || choices.length === 0) return junk;
      const name = names[choices[0] % names.length];
      return Object.assign(Array.isArray(data) ? [] : {}, data, { [name]: spoil(data[name], choices.slice(1), junk) });
    };
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }), fc.constant([{}, null]));
    const place = fc.array(fc.nat(), { minLength: 1, maxLength: 12, size: 'max' });
    fc.assert(
      fc.property(
        randomChanges(),
        place,
        junk,
        fc.constantFrom(...Object.values(MODES)),
        (change, choices, value, mode) => {
          const [before, after] = [change.before, change.after].map((object) => ({
            ...object,
            ...spoil({ spec: object.spec ?? object.metadata }, choices, value),
          }));
          const live = { ...before, metadata: { uid: 'one', resourceVersion: '1', managedFields: value } };
          for (const spoiled of [{ before }, { after }, { before, after }, { before: live, after }]) {
            expect(['ok', 'diverged', 'rejected']).toContain(predict({ ...change, ...spoiled, ...mode }).verdict);
            expect(workingRollouts({ ...change, ...spoiled, ...mode })).toBeInstanceOf(Array);
          }
        },
      ),
      { numRuns: fc.readConfigureGlobal().numRuns / 2 },
    );
  });

  test('the input is left as it was', () => {
    fc.assert(
      fc.property(randomChanges(), fc.constantFrom(...Object.values(MODES)), (change, mode) => {
        const text = JSON.stringify([change.before, change.after]);
        predict({ ...change, ...mode });
        expect(JSON.stringify([change.before, change.after])).toBe(text);
      }),
    );
  });

  test.each(['apply', 'server-side'])('__proto__ is plain data under %s', (mode) => {
    const [before, after] = [1, 2].map((number) =>
      deployment({ env: JSON.parse(`[{"name":"__proto__","__proto__":{"n":${number}}}]`) }),
    );
    const { verdict, lists } = predictionOf(before, after, MODES[mode]);
    expect(verdict).toBe('ok');
    expect(JSON.stringify(lists[ENV])).toBe('[{"name":"__proto__","__proto__":{"n":2}}]');
    expect({}).not.toHaveProperty('n');
  });

  test('a list of 20,000 entries loses just the twins', () => {
    const many = Array.from({ length: 20_000 }, (_, index) => ({ name: `V${index}`, value: '1' }));
    const { lists } = predictionOf(deployment({ env: [...many, many[0]] }), deployment({ env: many }));
    expect(lists[ENV]).toHaveLength(19_999);
    expect(lists[ENV][0].name).toBe('V1');
  });
});

test.each([
  ['1024Mi', '1Gi'],
  ['0.5Gi', '512Mi'],
  ['1000M', '1G'],
  [1, '1'],
  ['1.5', '1500m'],
  ['lots', 'lots'],
])('the quantity %s is stored as %s', (sizeLimit, stored) => {
  const { lists } = predictionOf(
    undefined,
    deployment({}, { volumes: [{ name: 'scratch', emptyDir: { sizeLimit } }] }),
  );
  expect(lists['spec.template.spec.volumes'][0].emptyDir.sizeLimit).toBe(stored);
});
