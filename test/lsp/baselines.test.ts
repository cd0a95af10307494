import { join } from 'pathe';
import { expect, test } from 'vitest';
import { application, ELSEWHERE } from '../support/declarations';
import { commitAll, git, makeFolder, write } from '../support/folder';
import { eventually, startEditor } from './editor';
import { CLEAN, deployment, DUPLICATE } from './samples';

const ports = (second) =>
  deployment(`ports:\n  - { name: http, containerPort: 8080 }\n  - { name: metrics, containerPort: ${second} }`);
const ON_PORT = 'containerPort: |8080';

/** A repository whose default branch has one version of `app.yaml`. */
function deployed(text, branch = 'main') {
  const root = makeFolder({ 'app.yaml': text });
  commitAll(root);
  git(root, 'branch', '--move', branch);
  return root;
}

function commit(root, text) {
  write(join(root, 'app.yaml'), text);
  commitAll(root);
}

function onBranch(old, text, defaultBranch?) {
  const root = deployed(old, defaultBranch);
  git(root, 'checkout', '--quiet', '-b', 'feature');
  commit(root, text);
  return root;
}

function cloneOf(upstream) {
  const root = makeFolder();
  git(root, 'clone', '--quiet', upstream, '.');
  return root;
}

async function opened(root, settings?) {
  const editor = await startEditor({}, { root, settings });
  await editor.open('app.yaml');
  return editor;
}

const messages = (editor) => editor.diagnostics('app.yaml').map(({ message }) => message);
const fixAll = (editor) => editor.actions('app.yaml', '|image', ['source.fixAll']);
const lostOver = (ref) => expect.stringMatching(new RegExp(`will delete.*This holds if \`${ref}\` is deployed\\.$`));

test.each(['main', 'master'])('a committed change still warns, with its preview, until it is in %s', async (branch) => {
  const root = onBranch(ports(8080), ports(9090), branch);
  const editor = await opened(root);
  await eventually(() => messages(editor)).toEqual([lostOver(branch)]);
  expect(await editor.status('app.yaml')).toMatchObject({ baseline: 'HEAD', mergeBase: branch });
  await editor.run((await editor.action('app.yaml', ON_PORT, 'Compare')).command);
  const stored = await editor.preview(editor.received('mergelint/showDiff')[0].right);
  expect([stored.includes('9090'), stored.includes('8080')]).toEqual([true, false]);

  git(root, 'branch', '--force', branch, 'HEAD');
  git(root, 'checkout', '--quiet', branch);
  await eventually(() => messages(editor)).toEqual([]);
});

test('on the default branch, a change warns until it is in the upstream', async () => {
  const upstream = deployed(ports(8080), 'trunk');
  const root = cloneOf(upstream);
  commit(root, ports(9090));
  const editor = await opened(root);
  await eventually(() => messages(editor)).toEqual([lostOver('origin/trunk')]);
  git(upstream, 'config', 'receive.denyCurrentBranch', 'ignore');
  git(root, 'push', '--quiet');
  await eventually(() => messages(editor)).toEqual([]);
});

test('a warning names the one baseline that it holds for', async () => {
  const editor = await opened(onBranch(ports(9090), ports(8080)));
  await editor.replace('app.yaml', '8080', '9090');
  await eventually(() => messages(editor)).toEqual([lostOver('HEAD')]);
});

test.each([
  ['neither baseline', CLEAN, CLEAN.replace('app:1', 'app:2'), 1],
  ['the last commit', CLEAN, DUPLICATE, 0],
  ['the merge base', DUPLICATE, CLEAN, 0],
])('fix-on-save removes a duplicate only if it is new: where %s has it', async (_, old, last, fixes) => {
  const editor = await opened(onBranch(old, last));
  await editor.replace('app.yaml', last, DUPLICATE);
  expect(await fixAll(editor)).toHaveLength(fixes);
});

test('choosing server-side does not make the fix of a committed duplicate safe', async () => {
  const editor = await opened(deployed(DUPLICATE), { deploy: 'server-side' });
  expect(await fixAll(editor)).toEqual([]);
  const { title, command } = await editor.action('app.yaml', 'name: |MODE', 'Remove the earlier');
  expect([title.includes('unsafe'), command.arguments[0].command]).toEqual([
    true,
    'kubectl apply --server-side --force-conflicts -f app.yaml',
  ]);
});

test('a baseline that does not resolve is in the status, and no fix is safe', async () => {
  const root = deployed(CLEAN);
  write(join(root, 'app.yaml'), DUPLICATE);
  const editor = await opened(root, { baseline: 'absent', deploy: 'server-side' });
  expect(await fixAll(editor)).toEqual([]);
  expect((await editor.status('app.yaml')).baselineFault).toBe('unresolved');
});

test('the warning holds its command only while the file is saved', async () => {
  const editor = await opened(deployed(ports(8080)));
  await editor.replace('app.yaml', '8080', '9090');
  await eventually(() => messages(editor)).toEqual([expect.stringMatching(/will delete.*Save the file/)]);
  editor.save('app.yaml');
  await eventually(() => messages(editor)).toEqual([expect.stringContaining('--force-conflicts -f app.yaml')]);
  await editor.replace('app.yaml', '9090', '9091');
  expect(messages(editor)).toEqual([expect.stringMatching(/will delete.*Save the file/)]);
});

test('an ignored file is checked once git tracks it', async () => {
  const root = makeFolder({
    'app.yaml': CLEAN,
    '.gitignore': 'local.yaml\n',
    'local.yaml': DUPLICATE.replace('name: api', 'name: web'),
  });
  commitAll(root);
  const editor = await opened(root);
  await eventually(async () => (await editor.status('app.yaml')).baseline).toBe('HEAD');
  expect(editor.marks('local.yaml')).toEqual([]);
  git(root, 'add', '--force', 'local.yaml');
  await eventually(() => editor.marks('local.yaml')).toEqual(['duplicate-env:16']);
});

test.each(['main', 'work'])('with no remote and only the branch %s, HEAD is the whole baseline', async (branch) => {
  const editor = await opened(deployed(CLEAN, branch));
  await editor.replace('app.yaml', CLEAN, DUPLICATE);
  expect(await fixAll(editor)).toHaveLength(1);
  expect((await editor.status('app.yaml')).baselineFault).toBeUndefined();
});

test('a default branch that cannot be found is in the status', async () => {
  const editor = await opened(onBranch(ports(8080), ports(9090), 'live'));
  await eventually(() => editor.status('app.yaml')).toMatchObject({
    baselineFault: 'unresolved',
    notes: [expect.stringContaining('The default branch was not found')],
  });
});

test('a push from a linked work tree moves the baseline', async () => {
  const upstream = deployed(ports(8080));
  git(upstream, 'config', 'receive.denyCurrentBranch', 'ignore');
  const root = makeFolder();
  git(cloneOf(upstream), 'worktree', 'add', '--quiet', '-b', 'feature', root);
  commit(root, ports(9090));
  const editor = await opened(root);
  await eventually(() => messages(editor)).toEqual([lostOver('origin/main')]);
  git(root, 'push', '--quiet', 'origin', 'HEAD:main');
  await eventually(() => messages(editor)).toEqual([]);
});

test('a new remote changes which sources are this repository', async () => {
  const root = deployed(CLEAN);
  write(join(root, 'sync.yaml'), application('api', { path: '.' }));
  const editor = await opened(root);
  await eventually(async () => (await editor.status('app.yaml')).baseline).toBe('HEAD');
  expect(editor.marks('sync.yaml')).toEqual([]);
  git(root, 'remote', 'add', 'origin', ELSEWHERE);
  await eventually(() => editor.marks('sync.yaml')).toEqual(['not-checked:2']);
});

test('a saved change that git takes back leaves no trace in the baseline, though its event comes late', async () => {
  const root = deployed(DUPLICATE);
  const editor = await opened(root, { deploy: 'client-side' });
  await editor.replace('app.yaml', DUPLICATE, CLEAN);
  editor.save('app.yaml');
  await eventually(() => editor.marks('app.yaml')).toEqual(['deploy-diverges:14']);
  await fixAll(editor);
  git(root, 'checkout', '--quiet', '.');
  // git is asked again, and for a moment the old text that was read from the disk counts as committed.
  await eventually(() => editor.marks('app.yaml')).toEqual([]);
  editor.changedOnDisk('app.yaml');
  await editor.replace('app.yaml', CLEAN, DUPLICATE);
  await eventually(() => editor.marks('app.yaml')).toEqual(['duplicate-env:16']);
});
