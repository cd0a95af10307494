import { existsSync, readFileSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { dirname, join, relative } from 'pathe';
import { expect } from 'vitest';
import { createService } from '../../server/src/cli/service';
import { createHost } from '../../server/src/host/host';
import { Session } from '../../server/src/ide/session/session';
import { commitAll, git, makeFolder, write } from '../support/folder';
import { fileName, fileVersion, repository } from './repositories';

function describeFinding(root, { at, code, severity, message }) {
  return `${relative(root, at.file)}:${at.range.start.line + 1} ${severity} ${code} ${message}`;
}

/** A session on a folder. Changes in git are told to it by hand, so that no test waits for the system's watcher. */
function startSession(root, programs, settings, buffers) {
  const [published, watchers, failures] = [new Map(), new Set(), []];
  const watch = (_, onChange) => (watchers.add(onChange), () => watchers.delete(onChange));
  const session = new Session(
    { ...createHost(), ...programs, watch },
    {
      publish: (file, findings) => published.set(file, findings),
      progress() {},
      settled() {},
      failed: (error) => failures.push(error),
    },
  );
  session.configure({ folders: new Map([[root, settings]]), isWatched: true });
  for (const [name, text] of buffers) session.setText(join(root, name), text);
  return {
    session,
    gitChanged: () => watchers.forEach((onChange) => onChange()),
    async findings() {
      await session.idle();
      expect(failures).toEqual([]);
      return [...published.values()].flatMap((own) => own.map((each) => describeFinding(root, each))).sort();
    },
  };
}

function committedFolder(files) {
  const root = makeFolder({ ...files, 'README.md': '' });
  commitAll(root);
  return root;
}

/** `programs` overrides parts of the host. */
export function editorEqualsCommand(programs) {
  const edits = fc.array(fileVersion, { maxLength: 4 });
  return fc.asyncProperty(repository, edits, fc.array(fileName, { maxLength: 3 }), async (files, edits, opened) => {
    const root = committedFolder(files);
    for (const [name, text] of edits) write(join(root, name), text);
    const texts = { ...files, ...Object.fromEntries(edits) };
    const buffers = opened.flatMap((name) => (name in texts ? [[name, texts[name]]] : []));
    const editor = startSession(root, programs, { baseline: 'HEAD' }, buffers);
    const service = createService({ ...createHost(), ...programs, workingFolder: root });
    const { findings } = await service.check({ paths: ['.'], since: 'HEAD' });
    expect(await editor.findings()).toEqual(findings.map((each) => describeFinding(root, each)).sort());
    editor.session.dispose();
  });
}

const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant('type'), fileVersion) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('write'), fileVersion) },
  {
    weight: 5,
    arbitrary: fc.tuple(fc.constantFrom('open', 'save', 'close', 'delete', 'deleteFolder'), fc.tuple(fileName)),
  },
  { weight: 3, arbitrary: fc.tuple(fc.constantFrom('commit', 'checkout'), fc.tuple(fc.nat())) },
);

export function runningEqualsFresh(programs) {
  const steps = fc.array(fc.tuple(step, fc.boolean()), { minLength: 3, maxLength: 10 });
  return fc.asyncProperty(repository, repository, steps, async (older, files, steps) => {
    const root = committedFolder(older);
    const commits = [git(root, 'rev-parse', 'HEAD').trim()];
    const path = (name) => join(root, name);
    const buffers = new Map();
    const setText = (name, text) => {
      buffers[text === undefined ? 'delete' : 'set'](name, text);
      running.session.setText(path(name), text);
    };
    const changeOnDisk = (name, change) => {
      change(path(name));
      running.session.changedOnDisk([path(name)]);
    };
    const commit = () => {
      git(root, 'add', '--all');
      git(root, 'commit', '--quiet', '--allow-empty', '--message', 'Change');
      commits.push(git(root, 'rev-parse', 'HEAD').trim());
    };
    const remove = (at) => rmSync(at, { recursive: true, force: true });
    const actions = {
      type: setText,
      open: (name) => existsSync(path(name)) && setText(name, readFileSync(path(name), 'utf8')),
      close: (name) => buffers.has(name) && setText(name, undefined),
      save: (name) => buffers.has(name) && actions.write(name, buffers.get(name)),
      write: (name, text) => changeOnDisk(name, (at) => write(at, text)),
      delete: (name) => changeOnDisk(name, remove),
      deleteFolder: (name) => changeOnDisk(name.includes('/') ? dirname(name) : name, remove),
      commit: () => (commit(), running.gitChanged()),
      checkout(number) {
        const target = commits[number % commits.length];
        const changed = git(root, 'diff', '--name-only', '--no-renames', target) + git(root, 'ls-files', '--others');
        git(root, 'checkout', '--quiet', '--force', target);
        running.session.changedOnDisk(changed.split('\n').filter(Boolean).map(path));
        running.gitChanged();
      },
    };
    // On a branch, so that the merge base is a second baseline.
    git(root, 'branch', '--move', 'main');
    git(root, 'checkout', '--quiet', '-b', 'feature');
    for (const name of Object.keys(older)) remove(path(name));
    for (const [name, text] of Object.entries(files)) write(path(name), text);
    commit();

    const running = startSession(root, programs, {}, []);
    await running.session.idle();
    for (const [[action, parameters], waits] of steps) {
      actions[action](...parameters);
      if (waits) await running.session.idle();
    }
    const fresh = startSession(root, programs, {}, buffers);
    expect(await running.findings()).toEqual(await fresh.findings());
    for (const { session } of [running, fresh]) session.dispose();
  });
}
