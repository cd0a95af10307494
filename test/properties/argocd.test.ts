import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ARGO_CASES, ARGO_FILES, argoObject } from '../support/argocd-cases';
import { project } from '../support/project';
import { runs } from '../support/seed';

const NAMES = Object.keys(ARGO_CASES).filter((name) => !name.startsWith('kustomize'));
const FILES = Object.fromEntries(
  Object.entries(ARGO_FILES).filter(([file]) => !/^(overlay|component|both)\//.test(file)),
);
const WRONG = [
  null,
  0,
  true,
  '',
  '{{',
  '{{ . }}',
  '${A}',
  '../..',
  '/',
  '**/[',
  '\0',
  [],
  [null],
  [[]],
  {},
  { clusters: {} },
];

function listPaths(data, path = []) {
  const below = typeof data === 'object' && data ? Object.keys(data) : [];
  return [path, ...below.flatMap((key) => listPaths(data[key], [...path, key]))];
}

/** A recorded case, with one of its fields replaced. */
const spoiled = fc.tuple(fc.constantFrom(...NAMES), fc.nat(), fc.constantFrom(...WRONG)).map(([name, index, wrong]) => {
  const object = structuredClone(argoObject(name));
  const paths = listPaths(object.spec, ['spec']);
  const path = paths[index % paths.length];
  path.slice(0, -1).reduce((holder, key) => holder[key], object)[path.at(-1)] = wrong;
  return object;
});

test('an Application or a set with any wrong field is listed, and causes no internal failure', async () => {
  vi.stubEnv('MERGELINT_DEBUG', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  await fc.assert(
    fc.asyncProperty(fc.array(spoiled, { minLength: 15, maxLength: 15 }), async (objects) => {
      const files = Object.fromEntries(objects.map((object, index) => [`sync/${index}.json`, JSON.stringify(object)]));
      const { check, place } = project({ ...FILES, ...files });
      const { deployments } = await check({ paths: ['sync'] });
      expect(new Set(deployments.map(({ at }) => place(at).replace(/:1$/, '')))).toEqual(new Set(Object.keys(files)));
    }),
    runs(4),
  );
});
