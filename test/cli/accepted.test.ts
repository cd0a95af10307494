import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BROKEN, chart, CLEAN, deployment, DUPLICATE, mergelint, project, VALUES_WITH_MODE } from './run';

const VERSION_1 = readFileSync('test/cli/fixtures/accepted-version-1.json', 'utf8');
const OLD_REPOSITORY = { 'api.yaml': DUPLICATE, ...chart('chart'), 'chart/values-prod.yaml': VALUES_WITH_MODE };

async function accepting(files: Record<string, string>) {
  const made = project(files);
  const written = await made.run('check --write-accepted accepted.json');
  const keys = async (flags = '') =>
    (await made.run(`check --format json${flags}`)).json().findings.map(({ key }) => key);
  const filesInRecord = () => JSON.parse(made.read('accepted.json')).accepted.map(({ file }) => file);
  return { ...made, written, keys, filesInRecord };
}

test('after one command, nothing fails', async () => {
  const { written, read, run, keys, folder } = await accepting(OLD_REPOSITORY);
  expect(written).toMatchObject({ status: 0, stdout: expect.stringContaining('`accepted` in .mergelint.yaml') });
  expect([read('accepted.json'), read('.mergelint.yaml')]).toEqual([VERSION_1, 'accepted: accepted.json\n']);
  expect(await run('check')).toMatchObject({ status: 0, stdout: expect.stringContaining('Accepted earlier: 2.') });
  expect((await mergelint(`${folder}/chart`, ['check'])).status).toBe(0);
  expect(await keys(' --no-accepted')).toEqual(['MODE', 'MODE']);
});

test('a file of version 1 is read, with a flag and no setting', async () => {
  const { run } = project({ ...OLD_REPOSITORY, 'old.json': VERSION_1 });
  expect([(await run('check')).status, (await run('check --accepted old.json')).status]).toEqual([1, 0]);
});

test('moved lines and containers stay accepted, and only what is new fails', async () => {
  const { write, keys } = await accepting({ 'api.yaml': DUPLICATE });
  const moved = (env: string[]) => deployment(env).replace('containers:\n', '$&        - { name: b, image: b }\n');
  write('api.yaml', moved(['ZONE=a', 'MODE=b', 'MODE=c']));
  expect(await keys()).toEqual([]);
  write('api.yaml', moved(['ZONE=a', 'ZONE=a', 'MODE=b', 'MODE=c', 'MODE=d']));
  expect(await keys()).toEqual(['ZONE', 'MODE']);
});

test('a nearer settings file does not hide the record', async () => {
  const { keys } = await accepting({ 'team/api.yaml': DUPLICATE, 'team/.mergelint.yaml': 'deploy: replace' });
  expect(await keys()).toEqual([]);
});

test.each([
  ['# Ours.\ndeploy: replace', '# Ours.\ndeploy: replace\naccepted: accepted.json'],
  ['# Nothing yet.', '# Nothing yet.\naccepted: accepted.json\n'],
  ['---\r\ndeploy: replace\r\n', '---\r\ndeploy: replace\r\naccepted: accepted.json\r\n'],
  ['{ deploy: replace }\n', '{ deploy: replace, accepted: accepted.json }\n'],
  ['accepted:\ndeploy: replace\n', 'accepted: accepted.json\ndeploy: replace\n'],
  ['accepted: ./accepted.json\n', 'accepted: ./accepted.json\n'],
])('the setting is added to %j', async (before, after) => {
  expect((await accepting({ 'api.yaml': DUPLICATE, '.mergelint.yaml': before })).read('.mergelint.yaml')).toBe(after);
});

test('a setting that names another file is left, and that is said', async () => {
  const { written, read } = await accepting({ 'api.yaml': DUPLICATE, '.mergelint.yaml': 'accepted: other.json' });
  expect(written.stdout).toContain('names another file');
  expect(read('.mergelint.yaml')).toBe('accepted: other.json');
});

test('rewriting drops what is fixed or gone, and keeps the entries of other paths', async () => {
  const files = { 'a/api.yaml': DUPLICATE, 'b/api.yaml': DUPLICATE, 'c/api.yaml': DUPLICATE };
  const { run, write, filesInRecord, folder } = await accepting(files);
  write('a/api.yaml', CLEAN);
  rmSync(`${folder}/c/api.yaml`);
  await run('check a --write-accepted accepted.json');
  expect(filesInRecord()).toEqual(['b/api.yaml']);
  expect(existsSync(`${folder}/a/.mergelint.yaml`)).toBe(false);
});

test('rewriting keeps an entry that only the check of another path finds', async () => {
  const files = chart('chart');
  files['chart/templates/api.yaml'] = DUPLICATE.replace(
    / +- name: MODE\n.*safe\n/,
    '{{- if .Values.twice }}\n$&{{- end }}\n',
  );
  const { run, keys } = await accepting({
    ...files,
    'apps/values.yaml': 'twice: true',
    'apps/.mergelint.yaml': 'stacks: [{ chart: ../chart, values: [values.yaml] }]',
  });
  await run('check chart --write-accepted accepted.json');
  expect([await keys(), await keys(' --no-accepted')]).toEqual([[], ['MODE']]);
});

test('what is broken is never accepted, and keeps its earlier entries', async () => {
  const { run, write, filesInRecord } = await accepting({ 'api.yaml': DUPLICATE });
  write('api.yaml', BROKEN);
  expect((await run('check --write-accepted accepted.json')).status).toBe(2);
  expect([(await run('check')).status, filesInRecord()]).toEqual([2, ['api.yaml']]);
});

test('fix takes only new findings, unless told otherwise', async () => {
  const { run, write, read } = await accepting({ 'api.yaml': DUPLICATE });
  write('api.yaml', deployment(['ZONE=a', 'ZONE=b', 'MODE=fast', 'MODE=safe']));
  expect((await run('fix --unsafe')).status).toBe(0);
  expect(read('api.yaml')).toBe(deployment(['ZONE=b', 'MODE=fast', 'MODE=safe']));
  await run('fix --unsafe --no-accepted');
  expect(read('api.yaml')).toBe(deployment(['ZONE=b', 'MODE=safe']));
});

test.each([
  ['{ "version": 2 }', 'format version `2`'],
  [VERSION_1.slice(0, 99), 'damaged'],
  ['{ "version": 1, "accepted": [{ "file": 1 }] }', 'damaged'],
  [CLEAN, 'not a file of accepted findings'],
])('a record that cannot be read is an error, and is not overwritten: %#', async (text, message) => {
  const { run, read } = project({ 'api.yaml': DUPLICATE, 'a.json': text, '.mergelint.yaml': 'accepted: a.json' });
  for (const command of ['check', 'check --write-accepted a.json']) {
    expect(await run(command)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect(read('a.json')).toBe(text);
});
