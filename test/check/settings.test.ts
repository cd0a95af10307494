import { describe, expect, test } from 'vitest';
import { container, env } from '../support/manifests';
import { check, project } from '../support/project';

const duplicate = container(env('A=1', 'A=2'));
const marked = (severity) => `${duplicate.trimEnd()} #@ duplicate-env A ${severity}\n`;

describe('.mergelint.yaml', () => {
  test('the nearest file applies, with its overrides', () =>
    check({
      '.mergelint.yaml': `deploy: server-side
overrides:
  - { paths: [legacy/**], deploy: client-side }
  - paths: [legacy/quiet.yaml]
    rules: { duplicate-env: off }
`,
      'a.yaml': marked('error'),
      'legacy/a.yaml': marked('warning'),
      'legacy/quiet.yaml': duplicate,
      'team/.mergelint.yaml': 'rules:\n  duplicate-env: info\nexclude:\n',
      'team/deep/a.yaml': marked('info'),
    }));

  test("a flag wins over an object's own statement, and that over the file", async () => {
    const annotated = (severity) =>
      marked(severity).replace(
        'name: demo',
        'name: demo, annotations: { argocd.argoproj.io/sync-options: ServerSideApply=true }',
      );
    await check({ '.mergelint.yaml': 'deploy: client-side', 'a.yaml': annotated('error') });
    await check({ '.mergelint.yaml': 'deploy: server-side', 'a.yaml': annotated('warning') }, { method: 'replace' });
  });

  test.each([
    ['deploy: helm', '.mergelint.yaml:1: `deploy` must be one of client-side, server-side, replace.'],
    ['\ndelpoy: replace', '.mergelint.yaml:2: `delpoy` is not a setting.'],
    ['rules:\n  duplicate-envs: off', '.mergelint.yaml:2: `rules.duplicate-envs` is not a rule.'],
    ['exclude: vendor', '.mergelint.yaml:1: `exclude` must be a list.'],
    ['stacks:\n  - values: [a.yaml]', '.mergelint.yaml:2: `stacks.0.chart` is missing.'],
    ['just text', '.mergelint.yaml:1: The settings must be a mapping.'],
    ['- deploy', '.mergelint.yaml:1: The settings must be a mapping.'],
    ['rules: [duplicate-env]', '.mergelint.yaml:1: `rules` must be a mapping.'],
    ['deploy: [', /^\.mergelint\.yaml:1: The settings are not valid YAML/],
  ])('%j is refused in one line', (text, message) =>
    expect(project({ '.mergelint.yaml': text, 'a.yaml': duplicate }).check()).rejects.toThrow(message),
  );
});

describe('comments', () => {
  test('silence a rule on the entry that they stand on or above', () =>
    check(
      container(`
env:
  - name: A
  - name: A # mergelint: ignore duplicate-env
  - name: B
  # mergelint: ignore port-conflict, duplicate-env
  # because the image needs both
  - value: b
    name: B
  - name: C
  - name: C
    value: c # mergelint: ignore duplicate-env -- a reason
  - name: D # mergelint: ignore duplicate-env
  - name: D #@ duplicate-env D warning
  # mergelint: ignore duplicate-entry
  - name: D #@ duplicate-env D warning
    value: "# mergelint: ignore duplicate-env"`),
    ));

  test("may be a template's own comments, or stand above its `if`", () =>
    check({
      'Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
      'templates/app.yaml': container(`
env:
  - name: A
  {{- /* mergelint: ignore duplicate-env */}}
  - name: A
  - name: A {{/* mergelint: ignore duplicate-env */}}
  # mergelint: ignore duplicate-env
  {{- if true }}
  - name: A
  {{- end }}
  - name: A #@ duplicate-env A warning`),
    }));

  test('silence a whole file', () =>
    check({ 'a.yaml': `${duplicate}---\n# mergelint: ignore-file duplicate-env\n`, 'b.yaml': marked('warning') }));

  test('do not let a broken file pass', async () => {
    const report = await project('# mergelint: ignore-file not-checked\napiVersion: v1\nkind: [').check();
    expect(report).toMatchObject({ findings: [], skipped: [{ kind: 'broken' }] });
  });
});
