import { expect, test } from 'vitest';
import { fieldOf, itemsAt, type YamlNode } from '../../server/src/syntax/yaml/tree';
import { Ownership } from '../../server/src/base/origin';
import { build, recorded, saying } from './build';
import { CASES, FAILURES } from './cases';

test.each(Object.entries(CASES))('%s', async (name, { files, findings }) => {
  const built = await build(files, recorded(name));
  expect(built.problems).toEqual([]);
  expect(built.findings).toEqual(saying(...findings));
});

test.each(Object.entries(CASES))('%s, saved with CRLF', async (name, { files, findings }) => {
  const saved = Object.entries(files).map(([path, text]) => [path, text.replaceAll('\n', '\r\n')]);
  expect((await build(Object.fromEntries(saved), recorded(name))).findings).toEqual(saying(...findings));
});

test.each(Object.entries(FAILURES))(
  'a failed build names its line and no value: %s',
  async (name, { files, problem }) => {
    const { problems, isBuilt } = await build(files, recorded(name));
    expect(isBuilt).toBe(false);
    expect(problems).toEqual(saying(problem));
    expect(problems[0]![2]).not.toMatch(/hunter2|workspace|mergelint-/);
  },
);

test('each value leads to the base or patch that gave it', async () => {
  const { resources, placeOf } = await build(CASES.origins!.files, recorded('origins'));
  const [configMap, deployment] = resources;
  const describe = (node: YamlNode | undefined, { source } = deployment!) => {
    const origin = source.originOf(node!);
    return `${placeOf(origin)} ${origin.precision} ${origin.ownership === Ownership.user ? 'user' : 'base'}`;
  };
  const [b, a, c, added] = itemsAt(itemsAt(deployment!.root, 'spec', 'template', 'spec', 'containers')[0], 'env');
  expect(describe(fieldOf(b, 'name'))).toBe('base/app.yaml:13 approximate base');
  expect(describe(fieldOf(b, 'value'))).toBe('overlay/patch2.yaml:10 exact user');
  expect(describe(fieldOf(a, 'name'))).toBe('base/app.yaml:12 exact base');
  expect(describe(fieldOf(a, 'value'))).toBe('overlay/patch1.yaml:1 exact user');
  expect(describe(fieldOf(c, 'valueFrom', 'configMapKeyRef', 'name'))).toBe('base/app.yaml:14 approximate base');
  expect(describe(added)).toBe('overlay/patch3.yaml:3 exact user');
  expect(describe(fieldOf(configMap!.root, 'data', 'values.yaml'), configMap)).toBe('base/values.yaml:1 exact user');
  expect(describe(fieldOf(configMap!.root, 'kind'), configMap)).toBe('base/kustomization.yaml:3 unknown user');
});
