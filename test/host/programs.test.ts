import fs from 'node:fs';
import { join, relative } from 'pathe';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { createDisk } from '../../server/src/host/disk';
import { createHost } from '../../server/src/host/host';
import { trustedPathEntries } from '../../server/src/host/search-path';
import { findVersionLine } from '../../server/src/host/tool-versions';
import { commitAll, git, makeFolder, write } from '../support/folder';

afterEach(() => vi.unstubAllEnvs());

const script = (file, body) => fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const output = (result) => Buffer.from(result.stdout).toString();

describe('the entries of PATH that are trusted', () => {
  test.each([
    ...['', '.', 'bin', '..\\repo', '\\work\\repo', 'C:bin'],
    ...['C:\\work\\repo', 'c:\\WORK\\Repo\\bin\\', '"C:\\work\\repo\\node_modules\\.bin"', 'C:/work/other/../repo'],
    ...['C:\\work\\repo\\..bin', '\\\\?\\C:\\work\\repo'],
  ])('on Windows, not %j', (entry) => {
    expect(trustedPathEntries('win32', `${entry};C:\\Git`, 'C:/work/repo')).toEqual(['C:\\Git']);
  });

  test.each(['C:\\work', 'C:\\work\\repository', 'D:\\work\\repo', '\\\\server\\share\\bin'])(
    'on Windows, %j',
    (entry) => {
      expect(trustedPathEntries('win32', entry, 'C:/work/repo')).toEqual([entry]);
    },
  );

  test('elsewhere, the absolute ones', () => {
    expect(trustedPathEntries('linux', ':.:bin:/usr/bin:/repo/bin:', '/repo')).toEqual(['/usr/bin', '/repo/bin']);
  });
});

describe("a version manager's version", () => {
  test.each([
    [{ '.tool-versions': 'kubectl 1.30.0\r\nkustomize 5.4.1 5.0.0 # pinned\r\n' }, 'kustomize 5.4.1\n'],
    [{ '.tool-versions': 'kustomize 4', 'a/.tool-versions': 'kustomize 5' }, 'kustomize 5\n'],
    [{ '.tool-versions': 'kustomize 4', 'a/.tool-versions': 'helm 3' }, 'kustomize 4\n'],
    [{ '.tool-versions': 'kustomize 4', 'mise.toml': '[tools]\nkustomize = "5.4"' }, 'kustomize 5.4\n'],
    [{ '.mise.toml': '[tools]\nkustomize = [{ version = "5", postinstall = "./x" }]' }, 'kustomize 5\n'],
    [{ 'mise.toml': '[tools]\n"aqua:kubernetes-sigs/kustomize" = "5"' }, 'aqua:kubernetes-sigs/kustomize 5\n'],
    [{ 'mise.toml': '[tools', '.tool-versions': 'kustomize 4' }, 'kustomize 4\n'],
    [{ 'mise.toml': '[tools]\n"github:other/kustomize" = "5"' }, undefined],
    [{ 'mise.toml': '[tools]\nkustomize = "5\\nkustomize path:x"' }, undefined],
    ...['path:./bin', 'ref:main', '../../x', '5/../x', '{{exec(command="x")}}'].map((version) => [
      { '.tool-versions': `kustomize ${version}` },
      undefined,
    ]),
  ])('of %j', async (files, line) => {
    expect(findVersionLine(createDisk(), join(makeFolder(files), 'a/b'), 'kustomize')).toBe(line);
  });
});

// The stand-ins are shell scripts.
describe.skipIf(process.platform === 'win32')('running a program', () => {
  function install(name, body) {
    const folder = makeFolder();
    script(join(folder, name), body);
    vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
    return folder;
  }

  test('a shim gets the version alone, outside the checkout even where TMPDIR is inside', async () => {
    const root = makeFolder({ '.tool-versions': 'kustomize 5.4.1\nhelm path:x\n', 'tmp/keep': '' });
    const home = makeFolder();
    install('kustomize', 'cat .tool-versions; dirname "$PWD"');
    vi.stubEnv('TMPDIR', join(root, 'tmp'));
    vi.stubEnv('HOME', home);
    const result = await createHost().runOnCopy('kustomize', [], new Map(), { root, folder: join(root, 'prod') });
    expect([output(result), fs.readdirSync(home)]).toEqual([`kustomize 5.4.1\n${home}\n`, []]);
  });

  test('a shim that has no version counts as not installed', async () => {
    install('kustomize', 'exit 126');
    expect(await createHost().runOnCopy('kustomize', [], new Map())).toBeUndefined();
  });

  test('git does not start inside the checkout', async () => {
    const folder = install('git', 'pwd');
    expect(output(await createHost().run('git', [], makeFolder()))).toBe(`${folder}\n`);
  });

  test.each(['', '.', 'relative'])('a program is not found through the entry %j', async (entry) => {
    const root = makeFolder();
    script(join(root, 'git'), 'echo planted');
    vi.stubEnv('PATH', `${entry === 'relative' ? relative(process.cwd(), root) : entry}:${process.env.PATH}`);
    expect(output(await createHost().run('git', ['version'], root))).toMatch(/^git version/);
  });

  test.each([
    ['core.fsmonitor', ''],
    ['filter.own.clean', 'filter=own'],
    ['filter.Own.Name.process', 'filter=Own.Name'],
    ['filter.a=b.clean', 'filter=a=b'],
  ])('git does not run %s', async (setting, attribute) => {
    const [root, outside] = [makeFolder({ 'a.yaml': 'a: 1\n', '.gitattributes': `* ${attribute}\n` }), makeFolder()];
    commitAll(root);
    script(join(outside, 'program'), 'touch "$0.ran"; exit 1');
    git(root, 'config', setting, `'${join(outside, 'program')}'`);
    fs.utimesSync(join(root, 'a.yaml'), 1, 1);
    const { status } = await createHost().run('git', ['diff', '--raw', 'HEAD'], root);
    expect([status, fs.readdirSync(outside)]).toEqual([0, ['program']]);

    // Plain git does run it.
    fs.utimesSync(join(root, 'a.yaml'), 2, 2);
    await (async () => git(root, 'diff', '--raw', 'HEAD'))().catch(() => undefined);
    expect(fs.readdirSync(outside)).toContain('program.ran');
  });
});

describe('a walk', () => {
  function repository() {
    const inner = makeFolder({ 'c.local.yaml': '' });
    commitAll(inner);
    const root = makeFolder({ 'a.local.yaml': '', 'gone.local.yaml': '', 'out/b.yaml': '', 'plain.yaml': '' });
    commitAll(root);
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', inner, 'inner');
    write(join(root, '.gitignore'), '*.local.yaml\nout/\n');
    for (const name of ['scratch.local.yaml', 'out/scratch.yaml']) write(join(root, name), '');
    fs.rmSync(join(root, 'gone.local.yaml'));
    return { root, walkWith: async (host) => (await host.walk(root)).map((file) => relative(root, file)) };
  }

  test('has the tracked files that .gitignore matches, also those of a submodule', async () => {
    const found = await repository().walkWith(createHost());
    expect(found).toEqual(['a.local.yaml', 'inner/c.local.yaml', 'out/b.yaml', 'plain.yaml']);
  });

  test.each([
    ['a plain repository', () => {}],
    ['one that holds another', (root) => commitAll(join(root, 'new'))],
  ])('finds the same untracked files with git as without, in %s', async (_, prepare) => {
    const root = makeFolder({ '.gitignore': '*.local.yaml\nout/\n', 'tracked.yaml': '' });
    commitAll(root);
    const kept = ['new/.hidden/a b.yml', 'new/Kustomization', 'new/keep.local.yaml', 'tracked.yaml', 'é.json'];
    for (const name of [...kept, 'a.local.yaml', 'new/out/a.yaml', 'node_modules/a/b.json', 'notes.txt'])
      write(join(root, name), '');
    write(join(root, 'new/.gitignore'), '!keep.local.yaml\n');
    // As without git, only the repository's own rules count.
    write(join(root, '.git/info/exclude'), '*.json\n');
    prepare(root);
    for (const host of [createHost(), { ...createHost(), run: async () => undefined }]) {
      expect((await host.walk(root)).map((file) => relative(root, file))).toEqual(kept);
    }
  });

  test('does not take a stray `.git` for the top of a repository', async () => {
    const root = makeFolder({ '.gitignore': 'out/\n', 'out/a.yaml': '', 'out/.git/empty': '' });
    commitAll(root);
    expect(await createHost().walk(join(root, 'out'))).toEqual([join(root, 'out/a.yaml')]);
  });

  test('does not ask git on a host that runs no programs', async () => {
    expect(await repository().walkWith({ ...createHost(), run: async () => undefined })).toEqual(['plain.yaml']);
  });
});
