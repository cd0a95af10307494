import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { container, env } from '../support/manifests';
import { check, project } from '../support/project';

const clean = container(env('A=1'));
const duplicate = container(env('A=1', 'A=2'));
const marked = `${duplicate.trimEnd()} #@ duplicate-env A warning\n`;
const keysOf = async (files) => (await project(files).check()).findings.map(({ code, key }) => `${code} ${key}`);

describe('forms of a manifest', () => {
  test.each([
    ['CRLF', duplicate.replaceAll('\n', '\r\n')],
    ['a BOM', `\uFEFF${duplicate}`],
    ['UTF-16', Buffer.from(`\uFEFF${duplicate}`, 'utf16le')],
    ['UTF-16, big end first', Buffer.from(`\uFEFF${duplicate}`, 'utf16le').swap16()],
    ['no last newline', duplicate.trimEnd()],
    ['blank documents', `---\n---\n# nothing\n---\n${duplicate}---\n`],
    ['an indented document', duplicate.replace(/^(?=.)/gm, '  ')],
  ])('%s', async (_, content) => {
    expect(await keysOf({ 'my äpp.yml': content })).toEqual(['duplicate-env A']);
  });

  test('JSON, a List and a stream of objects', async () => {
    const object = parse(duplicate);
    const other = { ...object, metadata: { name: 'other' } };
    const list = { apiVersion: 'v1', kind: 'List', items: [{ ...parse(clean), metadata: { name: 'other' } }, object] };
    expect(await keysOf({ 'a.json': JSON.stringify(list, null, '\t') })).toEqual(['duplicate-env A']);
    expect(await keysOf({ 'a.json': JSON.stringify(object) + JSON.stringify(other) })).toEqual([
      'duplicate-env A',
      'duplicate-env A',
    ]);
  });

  test('standard input', async () => {
    expect(await project().findings({ paths: [], input: duplicate })).toEqual(['<stdin>:14 duplicate-env A']);
  });

  test("Helm's dry run, whose notes are not manifests, names the template", async () => {
    const [finding] = await check(`NAME: demo
LAST DEPLOYED: Fri Jan  2 10:00:00 2026
USER-SUPPLIED VALUES:
env: [{ name: B }, { name: B }]
HOOKS:
MANIFEST:
---
# Source: demo/templates/app.yaml
${marked}
NOTES:
1. Run this: kubectl get pods: {
---
${duplicate}`);
    expect(finding.template).toBe('demo/templates/app.yaml');
    expect(finding.message).toContain('`demo/templates/app.yaml`');
  });
});

describe('what is not a sound manifest', () => {
  test('a broken document is reported, and hides no other', async () => {
    const files = project(`apiVersion: v1\nkind: Pod\nmetadata: { name: "open\n---\n${duplicate}`);
    const { findings, skipped } = await files.check();
    expect(findings.map(({ code }) => code)).toEqual(['not-checked', 'duplicate-env']);
    expect(skipped).toMatchObject([{ kind: 'broken', reason: expect.stringContaining('not valid YAML') }]);
  });

  test('a half-typed line keeps the findings elsewhere in its document, but no automatic fix', async () => {
    const text = `${duplicate}          ports\n          args: []\n`;
    const files = project(text);
    expect(await files.findings()).toContain('app.yaml:14 duplicate-env A');
    await files.fix('unsafe');
    expect(files.read()).toBe(text);
  });

  test("other tools' files are passed over in silence", () =>
    check({
      'compose.yaml': 'services:\n  a:\n    environment: [A=1, A=2]\n    ports: ["80:80", "80:80"]\n  a: {}',
      '.github/workflows/ci.yml': 'on: push\njobs:\n  a:\n    env: [{ name: A }, { name: A }]\n    if: ${{ x }}',
      'play.yaml':
        '- hosts: all\n  tasks:\n    - k8s:\n        definition:\n          apiVersion: v1\n          kind: {{ kind }}',
      'tsconfig.json': '{ // no JSON at all\n',
      'empty.yaml': '',
    }));

  test("another tool's template is out of reach, and its branches are no repeats", async () => {
    const text = container('{% if a %}\nenv: []\n{% else %}\nenv: []\n{% endif %}');
    const { findings, skipped } = await project(text).check();
    expect(findings.map(({ code }) => code)).toEqual(['not-checked']);
    expect(skipped).toMatchObject([{ kind: 'out-of-reach' }]);
  });

  test.each([
    ['binary data', Buffer.from([0x89, 0x50, 0, 1, 2]), /binary/],
    ['deep nesting', `apiVersion: v1\nkind: Pod\nspec: ${'['.repeat(5000)}`, /500 levels/],
    ['too many tokens', `apiVersion: v1\nkind: Pod\n${'\n'.repeat(3_000_000)}`, /3 million tokens/],
    ['a huge quoted string', `apiVersion: v1\nkind: Pod\na: "${'a'.repeat(16_000_000)}"`, /3 million tokens/],
    ['a file past the size limit', Buffer.alloc(33 * 1024 * 1024, '#'), /32 MB/],
    [
      'alias expansion',
      `apiVersion: v1\nkind: Pod\na0: &a0 [x]\n${[...Array(30).keys()].map((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
      /aliases/,
    ],
  ])('%s is named, and other files are still checked', async (_, content, cause) => {
    const { findings, skipped } = await project({ 'bad.yaml': content, 'good.yaml': duplicate }).check();
    expect(skipped).toMatchObject([{ kind: 'broken', reason: expect.stringMatching(cause) }]);
    expect(findings.map(({ code }) => code)).toEqual(['not-checked', 'duplicate-env']);
  });

  test('a list that aliases put in many containers has its findings once', async () => {
    const others = Array.from({ length: 50 }, (_, index) => `        - { name: c${index}, env: *env }\n`).join('');
    const { findings, checked } = await project(duplicate.replace('env:', 'env: &env') + others).check();
    expect([findings.length, checked.flatMap(({ result }) => result.findings).length]).toEqual([1, 1]);
  });

  test('`fix` passes over thousands of findings whose fixes would each need a new name', async () => {
    const ports = Array.from({ length: 10_000 }, (_, index) => `\n  - { name: a, containerPort: ${index + 1} }`);
    const { changes, remaining } = await project(container(`ports:${ports.join('')}`)).fix('unsafe');
    expect([changes.length, remaining.findings.length]).toEqual([0, 9999]);
  });

  test('`fix` combines a chain of thousands of entries that each extend the last', async () => {
    const files = project(container(env('A=x', ...Array(3000).fill('A=$(A)y'))));
    await files.fix('unsafe');
    expect(files.read()).toBe(container(env(`A=x${'y'.repeat(3000)}`)));
  });

  test('a list of 20,000 equal names is ordinary input', async () => {
    const files = project(container(env(...Array.from({ length: 20_000 }, (_, index) => `A=${index}`))));
    expect((await files.check()).findings).toHaveLength(19_999);
    await files.fix('unsafe');
    expect(files.read()).toBe(container(env('A=19999')));
  });
});

describe('walking a folder', () => {
  test('honours .gitignore and exclude, but checks what is named', async () => {
    const files = project({
      '.gitignore': 'build/',
      '.mergelint.yaml': 'exclude: [vendor, "*.old.yaml"]',
      '.deploy/a.yaml': duplicate,
      'build/a.yaml': duplicate,
      'deep/vendor/a.yaml': duplicate,
      'deep/a.old.yaml': duplicate,
      'node_modules/a/a.yaml': duplicate,
    });
    files.commit();
    expect(await files.findings()).toEqual(['.deploy/a.yaml:14 duplicate-env A']);
    expect(await files.findings({ paths: ['build', 'deep/a.old.yaml'] })).toHaveLength(2);
  });

  test.skipIf(process.platform === 'win32')('survives links that loop or lead nowhere', async () => {
    const files = project(duplicate);
    fs.symlinkSync('.', join(files.root, 'loop'));
    fs.symlinkSync('self.yaml', join(files.root, 'self.yaml'));
    fs.symlinkSync('gone', join(files.root, 'dangling.yaml'));
    expect(await files.findings()).toEqual(['app.yaml:14 duplicate-env A']);
  });

  // Other systems refuse such names.
  test.runIf(process.platform === 'linux').each([
    ['a Latin-1 name', 'caf\xE9.yaml', 'caf\uFFFD.yaml'],
    ['a Latin-1 folder', 'caf\xE9/a.yaml', 'caf\uFFFD'],
    ['a backslash', 'a\\b.yaml', 'a\uFFFDb.yaml'],
  ])('reports %s', async (_, name, shown) => {
    const files = project({});
    const bytesOf = (path) => Buffer.concat([Buffer.from(`${files.root}/`), Buffer.from(path, 'latin1')]);
    if (name.includes('/')) fs.mkdirSync(bytesOf(name.split('/')[0]));
    fs.writeFileSync(bytesOf(name), duplicate);
    expect((await files.check()).skipped).toMatchObject([
      { at: { file: join(files.root, shown) }, kind: 'broken', reason: expect.stringContaining('Rename it') },
    ]);
  });

  test('a missing path is a usage error', () =>
    expect(project().check({ paths: ['nope'] })).rejects.toThrow('nope: there is no such file or folder.'));
});

describe('values with no chart', () => {
  test('a repeat within one list of env vars or ports is reported, and the message says how far that goes', async () => {
    const [finding] = await check({
      'prod.yaml': `web:
  extraEnvVars:
    - { name: A, value: "1" }
    - { name: A, valueFrom: {} } #@ duplicate-env A warning
  ports: [{ containerPort: 80, name: a }]
  extraPorts:
    - { containerPort: 80, name: a }
    - { containerPort: 80, name: b } #@ duplicate-container-port 80 warning
`,
    });
    expect(finding.message).toMatch(/if the chart passes this list on.*only such lists were checked/);
  });

  test('lists of another name or shape are left alone, but not a repeated key', () =>
    check({
      'values.yaml': `headers: [{ name: A, value: a }, { name: A, value: b }]
env: [{ name: A, cluster: a }, { name: A, cluster: b }]
ports: [{ port: 80 }, { port: 80 }]
a: 1
a: 2 #@ duplicate-mapping-key a warning
`,
    }));
});

test.skipIf(process.platform === 'win32')('a named pipe is reported, and not waited for', async () => {
  const files = project(duplicate);
  execFileSync('mkfifo', ['pipe.yaml'], { cwd: files.root });
  expect(await files.findings()).toEqual(['app.yaml:14 duplicate-env A', 'pipe.yaml:1 not-checked']);
});

test('empty standard input does not pass in silence', async () => {
  const { skipped } = await project().check({ paths: [], input: '' });
  expect(skipped).toMatchObject([{ kind: 'broken', reason: expect.stringContaining('is empty') }]);
});
