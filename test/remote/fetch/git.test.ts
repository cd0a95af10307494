import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'pathe';
import { expect, test, vi } from 'vitest';
import { git, makeFolder } from '../../support/folder';
import { LOGIN, serveSources } from '../../support/sources';
import { failure, revision, user } from './user';

const release = (text) => ({ 'app/a.yaml': text });
const serveApp = () => serveSources({ git: { app: { 'v1.0.0': release('one') } } });

test('each kind of reference gives its own tree', async () => {
  const sources = await serveApp();
  const second = sources.commit('app', 'v1.10.0', release('two'));
  const head = sources.commit('app', 'v2.0.0-rc.1', release('three'));
  git(sources.repository('app'), 'update-ref', 'refs/pull/1/head', second);
  const expected = [
    ['tag', 'v1.0.0', 'v1.0.0', 'one'],
    ['range', '>=1.2, <3', 'v1.10.0', 'two'],
    ['branch', 'main', head.slice(0, 7), 'three'],
    ['name', 'refs/pull/1/head', second.slice(0, 7), 'two'],
    ['any', '', head.slice(0, 7), 'three'],
    ['any', '1.0.*', 'v1.0.0', 'one'],
    ['commit', second, second.slice(0, 7), 'two'],
    ['any', second.slice(0, 8), second.slice(0, 7), 'two'],
  ];
  for (const [kind, value, version, text] of expected) {
    const { fetch, read, list } = user({ allowHosts: [sources.host] });
    const source = revision(`${sources.git}/app.git`, kind, value);
    expect(await fetch(source)).toEqual({ version, isNew: true });
    expect([list(source), read(source, 'app/a.yaml')]).toEqual([['app', 'app/a.yaml'], text]);
  }
});

test('a branch is asked for again, a tag is not, and a range gives its tag a record', async () => {
  const sources = await serveApp();
  const { fetch, read, cache } = user({ allowHosts: [sources.host] });
  const at = (kind, value) => revision(`${sources.git}/app.git`, kind, value);
  await fetch(at('range', '1.x'));
  sources.requests.length = 0;
  expect(await fetch(at('tag', 'v1.0.0'))).toEqual({ version: 'v1.0.0', isNew: false });
  expect(sources.requests).toEqual([]);
  await fetch(at('branch', 'main'));
  // One request for the server's abilities, one for its branches, and none for the tree.
  expect(sources.requests).toHaveLength(2);
  sources.commit('app', 'v1.1.0', release('two'));
  expect(await fetch(at('branch', 'main'))).toMatchObject({ isNew: true });
  expect(read(at('branch', 'main'), 'app/a.yaml')).toBe('two');
  expect(readdirSync(join(cache, 'partial'))).toEqual([]);
});

test('what is not there is named', async () => {
  const sources = await serveApp();
  const { fetch } = user({ allowHosts: [sources.host] });
  const url = `${sources.git}/app.git`;
  expect(await fetch(revision(url, 'tag', 'main'))).toEqual(failure(/no tag `main`/));
  expect(await fetch(revision(url, 'any', '--help'))).toEqual(failure(/no revision `--help`/));
  expect(await fetch(revision(url, 'range', '2.x'))).toEqual(failure(/`2.x`. The latest is `v1.0.0`/));
  expect(await fetch(revision(url, 'commit', 'abcdef0'))).toEqual(failure(/no single commit `abcdef0`/));
  expect(await fetch(revision(url, 'commit', 'a'.repeat(40)))).toEqual(failure(/git failed/));
  expect(await fetch(revision(`${sources.git}/gone.git`, 'any'))).toEqual(failure(/404 for the repository/));
  vi.stubEnv('PATH', makeFolder());
  expect(await fetch(revision(url, 'any'))).toEqual(failure(/git is not installed/));
});

test("neither the user's settings, a hook's variables nor the tree's attributes have a say", async () => {
  const tree = { '.gitattributes': '* filter=upper eol=crlf export-ignore\n', 'a.yaml': 'a: 1\n' };
  const links = { 'copy.yaml': { link: 'a.yaml' }, outside: { link: '../..' } };
  const sources = await serveSources({ git: { app: { v1: { ...tree, ...links } } } });
  const settings = `[filter "upper"]\nsmudge = tr a-z A-Z\n[http]\nextraHeader = Authorization: Bearer dummy
[url "http://${sources.otherHost}/"]\ninsteadOf = http://${sources.host}/\n`;
  const elsewhere = join(makeFolder(), 'repository');
  const environment = { GIT_DIR: elsewhere, GIT_OBJECT_DIRECTORY: elsewhere };
  const { fetch, read, list } = user({ allowHosts: [sources.host], home: { '.gitconfig': settings }, environment });
  const source = revision(`${sources.git}/app.git`, 'tag', 'v1');
  await fetch(source);
  expect(list(source)).toEqual(['.gitattributes', 'a.yaml', 'copy.yaml']);
  expect([read(source, 'a.yaml'), read(source, 'copy.yaml')]).toEqual(['a: 1\n', 'a: 1\n']);
  expect(sources.requests.filter((line) => !/^main .* none$/.test(line))).toEqual([]);
  expect(existsSync(elsewhere)).toBe(false);
});

test('a redirect is followed only to an allowed host, and without the login', async () => {
  const sources = await serveApp();
  const url = `http://${LOGIN.username}:${LOGIN.password}@${sources.host}/private-redirect/app.git`;
  const source = revision(url, 'tag', 'v1.0.0');
  expect(await user({ allowHosts: [sources.host] }).fetch(source)).toEqual(
    failure(`--allow-host ${sources.otherHost}`),
  );
  expect(sources.requests.filter((line) => line.startsWith('other'))).toEqual([]);
  expect(await user({ allowHosts: ['127.0.0.1'] }).fetch(source)).toMatchObject({ version: 'v1.0.0' });
  expect(sources.requests.filter((line) => /^other .* basic/.test(line))).toEqual([]);
});

test("a private repository takes the login of git's credential helper, and never prompts", async () => {
  const sources = await serveApp();
  const source = revision(`http://${sources.host}/private/app.git`, 'tag', 'v1.0.0');
  const prompted = join(makeFolder(), 'prompted');
  const asking = user({ allowHosts: [sources.host], home: { ask: `#!/bin/sh\ntouch '${prompted}'\n` } });
  chmodSync(join(asking.home, 'ask'), 0o755);
  vi.stubEnv('GIT_ASKPASS', join(asking.home, 'ask'));
  expect(await asking.fetch(source)).toEqual(failure(/401 .* credential helper/));
  expect(existsSync(prompted)).toBe(false);
  const home = {
    '.gitconfig': '[credential]\nhelper = store\n',
    '.git-credentials': `http://${LOGIN.username}:${LOGIN.password}@${sources.host}\n`,
  };
  expect(await user({ allowHosts: [sources.host], home }).fetch(source)).toMatchObject({ version: 'v1.0.0' });
});

test('a helper that answers for every host is believed only for an allowed one', async () => {
  const sent = [];
  const network = () => ({
    findRoute: async () => ({ scope: 'public', addresses: [] }),
    askGitHelper: async () => 'username=ci\npassword=dummy\n',
    send: async ({ headers }) => sent.push(headers.authorization) && { status: 401, headers: {} },
  });
  await user({ network }).fetch(revision('https://git.example/app.git', 'any'));
  expect(sent.splice(0)).toEqual([undefined]);
  await user({ network, allowHosts: ['git.example'] }).fetch(revision('https://git.example/app.git', 'any'));
  expect(sent).toEqual([undefined, `Basic ${btoa('ci:dummy')}`]);
});

test.each([
  ['git@git.example:team/app.git', 'git.example:'],
  ['ssh://git@git.example/team/app.git', 'ssh://git.example'],
  ['ssh://git@git.example:2222/team/app.git', 'ssh://git.example:2222'],
])('%s needs the mirror that the message names', async (url, from) => {
  const source = revision(url, 'tag', 'v1.0.0');
  expect(await user().fetch(source)).toEqual(failure(`--mirror ${from}=https://git.example\``));
  const sources = await serveApp();
  expect(await user({ mirrors: [`${from}=http://${sources.host}`] }).fetch(source)).toMatchObject({ isNew: true });
});

test.each(['file:///srv/app.git', '/srv/app.git', 'ext::true', 'git://git.example/app'])(
  '%s is refused',
  async (url) => {
    expect(await user().fetch(revision(url, 'any'))).toEqual(failure(/only over HTTPS/));
  },
);
