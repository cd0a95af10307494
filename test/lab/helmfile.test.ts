import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { compareWithHelmfile } from '../../scripts/helmfile-comparison';
import { createNamespace, run } from '../support/cluster';
import { envChart, repository } from '../support/declarations';
import { makeFolder } from '../support/folder';
import { BROKEN_HELMFILES, HELMFILE_CASES, helmfileCaseFiles, release } from '../support/helmfile-cases';
import { project } from '../support/project';
import { serveSources } from '../support/sources';

async function compare(files, options = {}) {
  const comparisons = [];
  for await (const each of compareWithHelmfile(project(files).root, options)) comparisons.push(each);
  return comparisons;
}

function shell(cwd, command) {
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { cwd, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test.each(Object.keys(HELMFILE_CASES))('the releases of %s are those of helmfile', async (name) => {
  const comparisons = await compare(helmfileCaseFiles({ [name]: HELMFILE_CASES[name] }));
  expect(comparisons.filter(({ verdict, objects }) => verdict !== 'same' || objects === 0)).toEqual([]);
  expect(comparisons).not.toEqual([]);
});

test('a template named `.yaml` is rendered as with HELMFILE_RENDER_YAML', async () => {
  const { 'helmfile.yaml.gotmpl': text, ...rest } = HELMFILE_CASES.parts;
  const comparisons = await compare(helmfileCaseFiles({ old: { ...rest, 'helmfile.yaml': text } }), {
    rendersYaml: true,
  });
  expect(comparisons.map(({ verdict }) => verdict)).toEqual(['same', 'same']);
});

test('a lock file gives the version that it gives helmfile', async () => {
  const { helm: url } = await serveSources();
  const files = project({
    'helmfile.yaml': `repositories: [{ name: a, url: '${url}' }]\nreleases: [{ name: api, chart: a/web, version: ~1.0 }]\n`,
    'helmfile.lock': `dependencies: [{ name: web, repository: '${url}', version: 1.0.3 }]\n`,
  });
  expect(shell(files.root, 'helmfile list --skip-charts').output).toContain('1.0.3');
  expect((await files.check()).findings[0].message).toContain('web 1.0.3');
});

test('the comparison runs no hook and no `exec`, and notices a difference', async () => {
  const mark = join(makeFolder(), 'ran');
  const hook = `[{ events: [prepare], command: touch, args: ['${mark}'] }]`;
  const comparisons = await compare({
    ...envChart(),
    'helmfile-1.yaml': `hooks: ${hook}\n${release(`hooks:\n  ${hook}`)}`,
    'helmfile-2.yaml': `releases: [{ name: api, chart: ./api, hooks: ${hook} }]\n`,
    'helmfile-3.yaml.gotmpl': release(`values: [{ a: '{{ exec "touch" (list "${mark}") }}' }]`),
    'helmfile-4.yaml.gotmpl': release('values: [{ env: [{ name: B{{ env "B" }} }] }]'),
  });
  expect(comparisons.map(({ verdict }) => verdict)).toEqual([
    'same',
    'rendered only by mergelint',
    'rendered only by mergelint',
    'different',
  ]);
  expect(existsSync(mark)).toBe(false);
});

// helmfile has no limits, so it would follow the one loop and run the other for long.
test.each(BROKEN_HELMFILES.filter(([, , cause]) => !/leads back|stopped/.test(cause)))(
  'helmfile refuses broken file %#',
  (files) => {
    const { status, output } = shell(makeFolder({ ...envChart(), ...files }), 'helmfile template --skip-deps');
    expect(status, output).toBeOneOf([1, 2, 3]);
  },
);

test.each([
  ['{ syncArgs: [--server-side=true] }', 'error'],
  ['{ forceConflicts: true }', 'error'],
  ['{ syncArgs: [--server-side=false] }', 'warning'],
  ['{ args: [--server-side=false] }', 'warning'],
])('with the defaults %s, a sync fails if a duplicate is an error', async (defaults, severity) => {
  const fields = `namespace: ${createNamespace()}\nvalues: [{ env: [{ name: A }] }]`;
  const files = project({ ...envChart(), 'helmfile.yaml': `helmDefaults: ${defaults}\n${release(fields)}` });
  expect((await files.check()).findings).toMatchObject([{ severity }]);
  const { status, output } = shell(files.root, 'helmfile sync --skip-deps');
  expect([status, output.includes('duplicate entries')], output).toEqual(severity === 'error' ? [1, true] : [0, false]);
});

test.each([
  ['the command of a finding', 'syncArgs: [--server-side=false]', ['deploy-diverges']],
  ['`force`', 'syncArgs: [--server-side=false], force: true', []],
])('%s keeps the entry that removing its duplicate would delete', async (_, defaults, codes) => {
  const namespace = createNamespace();
  const withEnv = (env) => ({
    'helmfile.yaml': `helmDefaults: { ${defaults} }\n${release(`namespace: ${namespace}\nvalues: [{ env: ${env} }]`)}`,
  });
  const files = repository({ ...envChart(), ...withEnv('[{ name: A, value: "2" }]') });
  expect(shell(files.root, 'helmfile sync --skip-deps').status).toBe(0);
  files.write(withEnv('[]'));
  const { findings } = await files.check({ since: 'HEAD' });
  expect(findings.map(({ code }) => code)).toEqual(codes);
  const command = findings.length > 0 ? findings[0].rollout.command : 'helmfile sync';
  expect(command).toMatch(/^helmfile /);
  const { status, output } = shell(files.root, command);
  expect(status, output).toBe(0);
  const path = 'jsonpath={.spec.template.spec.containers[0].env[*].value}';
  expect(run('kubectl', ['get', 'deployment/demo', '--namespace', namespace, '--output', path]).stdout).toBe('1');
});
