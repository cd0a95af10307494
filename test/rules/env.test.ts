import { describe, expect, test } from 'vitest';
import { container, deployment, env } from '../support/manifests';
import { check, project } from '../support/project';

const twice = (severity) =>
  container(`
env:
  - name: MODE
    value: secret-one
  - name: MODE #@ duplicate-env MODE ${severity}
    value: secret-two`);

describe('duplicate-env', () => {
  test('names the winner and both consequences, and no value', async () => {
    const [finding] = await check(twice('warning'));
    expect(finding.message).toBe(
      '`MODE` is set twice in container `app`; line 15 wins. Server-side apply refuses this, ' +
        'and `kubectl apply` deletes both when you remove one.',
    );
    expect(finding).toMatchObject({ resource: 'Deployment/demo', list: 'spec.template.spec.containers[0].env' });
    expect(finding.at.range).toEqual({ start: { line: 14, character: 20 }, end: { line: 14, character: 24 } });
    expect(finding.related.map(({ at }) => at.range.start.line + 1)).toEqual([13]);
    expect([finding.unused.range.start.line + 1, finding.unused.range.end.line + 1]).toEqual([13, 14]);
  });

  test.each([
    ['client-side', 'warning', /client-side deploy/, /server-side|Helm 4/i],
    ['server-side', 'error', /Server-side apply refuses/, /kubectl apply/],
    ['replace', 'warning', /accepts this/, /refuses|deletes/],
  ])('speaks of %s alone', async (method, severity, says, omits) => {
    const [{ message }] = await check(twice(severity), { method });
    expect(message).toMatch(says);
    expect(message).not.toMatch(omits);
  });

  // As recorded in env-triplicate-remove-first.
  test('says that a client-side deploy deletes all of three', async () => {
    const repeated = '\n  - name: A #@ duplicate-env A warning';
    const [{ message }] = await check(container(`env:\n  - name: A${repeated.repeat(2)}`));
    expect(message).toMatch(/is set 3 times .* deletes them all when you remove one\.$/);
  });

  test('is silent on lookalikes', () =>
    check(
      deployment(`
containers:
  - { name: a, env: [{ name: MODE }, { name: mode }] }
  - { name: b, env: [{ name: MODE }, { name: }, { name: }], unknown: [{ name: X }, { name: X }] }`),
    ));

  test('reports each repeat, in old API versions and init containers too', () =>
    check(`
apiVersion: batch/v1beta1
kind: CronJob
spec:
  jobTemplate:
    spec:
      template:
        spec:
          initContainers:
            - env:
                - name: A
                - name: A #@ duplicate-env A warning
                - name: "A" #@ duplicate-env A warning
`));

  test('sits on the alias that repeats an entry', () =>
    check(container('env:\n  - &mode { name: MODE }\n  - *mode #@ duplicate-env MODE warning')));

  test('offers to remove the entry with no effect, to rename, or to keep the earlier one', async () => {
    const fixes = await project(container(env('A=1', 'B=2', 'A=3'))).fixes();
    expect(fixes.map(({ text, isAutomatic }) => [text, isAutomatic])).toEqual([
      [container(env('B=2', 'A=3')), true],
      [container(env('A=1', 'B=2', 'A_2=3')), false],
      [container(env('A=1', 'B=2')), false],
    ]);
  });

  test('neither fades nor removes an entry that another variable reads', async () => {
    const text = container(env('A=1', 'B=$(A)', 'A=3'));
    const files = project(text);
    expect((await files.check()).findings[0].unused).toBeUndefined();
    await files.fix('unsafe');
    expect(files.read()).toBe(text);
  });

  test('removes the later of two copies, so that a reader between them keeps its value', async () => {
    const files = project(container(env('A=1', 'B=$(A)', 'A=1')));
    await files.fix('unsafe');
    expect(files.read()).toBe(container(env('A=1', 'B=$(A)')));
  });
});

describe('env-extends-itself', () => {
  test('takes the place of duplicate-env, but not for an escaped reference', () =>
    check(
      container(`
env:
  - { name: FLAGS, value: -a }
  - { name: FLAGS, value: $(FLAGS) -b } #@ env-extends-itself FLAGS warning
  - { name: TEXT, value: a }
  - { name: TEXT, value: $$(TEXT) } #@ duplicate-env TEXT warning
  - { name: PATH, value: $(PATH):/opt }`),
    ));

  test('combines the values, or renames the first and follows it', async () => {
    const fixes = await project(container(env('F=-a', 'F=$(F) -b'))).fixes();
    expect(fixes.map(({ text }) => text)).toEqual([
      container(env('F=-a -b')),
      container(env('F_BASE=-a', 'F=$(F_BASE) -b')),
    ]);
  });

  test('combines a chain step by step', async () => {
    const files = project(container(env('F=a', 'F=$(F) b', 'F=$(F) c', 'F=$(F) d')));
    await files.fix('unsafe');
    expect(files.read()).toBe(container(env('F=a b c d')));
  });

  test.each([
    ['another variable reads the first', env('F=a', 'G=$(F)', 'F=$(F) b')],
    ['the first would read another value further down', env('F=$(G)', 'G=1', 'F=$(F) b')],
    ['the first comes from a Secret', 'env:\n  - { name: F, valueFrom: {} }\n  - { name: F, value: "$(F) b" }'],
  ])('only renames where %s', async (_, fields) => {
    const fixes = await project(container(fields)).fixes();
    expect(fixes.map(({ title }) => title)).toEqual(['Rename the first to `F_BASE`, and build on that']);
  });
});
