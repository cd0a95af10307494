import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { join } from 'pathe';
import { expect, onTestFinished, vi } from 'vitest';
import { createHost } from '../../server/src/host/host';
import { mergelint } from '../cli/run';
import { commitAll, git, makeFolder, write } from '../support/folder';
import { fileName, fileVersion, repository } from './repositories';

/** Lets files that were just written count as untouched, as they do after a moment. */
export function skipAhead() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
}

const change = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(fc.constant('write'), fileVersion) },
  { weight: 3, arbitrary: fc.tuple(fc.constant('delete'), fc.tuple(fileName)) },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom('commit', 'nothing'), fc.constant([])) },
);
const command = fc.oneof(
  { weight: 8, arbitrary: fc.constant('check') },
  { weight: 3, arbitrary: fc.constantFrom('check --since HEAD', 'check --deploy client-side', 'list') },
  { weight: 2, arbitrary: fileName.chain((name) => fc.constantFrom(`check ${name}`, `check --force-exclude ${name}`)) },
);

/** `programs` overrides parts of the host. */
export function cachedEqualsFresh(programs) {
  skipAhead();
  const steps = fc.array(fc.tuple(change, command), { minLength: 10, maxLength: 16 });
  return fc.asyncProperty(repository, steps, async (files, steps) => {
    const [root, cacheFolder] = [makeFolder({ ...files, 'README.md': '' }), makeFolder()];
    commitAll(root);
    const run = async (line) => {
      // Starting git would take most of the time.
      const noGit = line.includes('--since') ? {} : { run: async () => undefined };
      const host = { ...createHost(), ...programs, ...noGit, cacheFolder };
      const { stdout, stderr, status } = await mergelint(root, `${line} --format json`.split(' '), { host });
      return { stdout, stderr, status };
    };
    await run('check');
    for (const [[action, [name, text]], line] of steps) {
      if (action === 'write') write(join(root, name), text);
      if (action === 'delete') rmSync(join(root, name), { force: true });
      if (action === 'commit' && git(root, 'status', '--short')) commitAll(root);
      expect(await run(line)).toEqual(await run(`${line} --no-cache`));
    }
  });
}
