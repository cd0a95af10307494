import { dirname, join } from 'pathe';
import type { Files } from '../base/files';
import type { Host } from '../base/host';
import { foldersUpFrom, isInside } from '../base/paths';
import { UsageError } from '../base/problem';
import { quoted } from '../base/quote';
import { listSubmodules } from '../remote/this-repository';

/** Runs git in one repository. Its functions throw `UsageError`. */
export interface Git {
  /** The first line that it prints; undefined where it fails. */
  ask(...args: readonly string[]): Promise<string | undefined>;
  read(args: readonly string[], input?: string): Promise<Buffer>;
}

export function gitIn(host: Host, root: string): Git {
  const run = async (args: readonly string[], input?: string): Promise<{ stdout?: Buffer; stderr: string }> => {
    const result = await host.run('git', args, root, input);
    if (!result) throw new UsageError('Comparing with a revision needs git, which is not installed.');
    const { status, stdout, stderr } = result;
    return { stdout: status === 0 ? Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length) : undefined, stderr };
  };
  return {
    ask: async (...args) => (await run(args)).stdout?.toString().trim(),
    async read(args, input) {
      const { stdout, stderr } = await run(args, input);
      if (!stdout) throw new UsageError(`git cannot compare with the revision: ${stderr.split('\n')[0]}`);
      return stdout;
    },
  };
}

/** The nearest repository. A submodule counts as part of its superproject, where that is at or below `within`. */
export function findGitRoot(files: Files, folder: string, within?: string): string | undefined {
  const root = foldersUpFrom(folder).find((candidate) => files.kind(join(candidate, '.git')));
  if (root === undefined || within === undefined || root === within || !isInside(within, root)) return root;
  const parent = findGitRoot(files, dirname(root));
  return parent !== undefined && listSubmodules(files, parent).includes(root)
    ? findGitRoot(files, parent, within)
    : root;
}

export interface Revision {
  /** As it is named to the user. */
  readonly ref: string;
  readonly commit: string;
}

export async function resolveRevision(git: Git, ref: string): Promise<Revision> {
  const commit = await git.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (commit) return { ref, commit };
  throw new UsageError(
    (await isShallow(git))
      ? `${quoted(ref)} is not in this shallow clone. Fetch it first, with \`git fetch --unshallow\` or \`fetch-depth: 0\`.`
      : `${quoted(ref)} is not a commit, branch or tag of this repository.`,
  );
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk'];

/**
 * Where this branch left the default branch; on that branch, where it left its upstream. Undefined where there is no
 * other branch.
 */
export async function findMergeBase(git: Git): Promise<Revision | undefined> {
  const format = '--format=%(refname:short) %(symref:short) %(HEAD) %(upstream:short)';
  const listed = String(await git.read(['for-each-ref', format, 'refs/heads', 'refs/remotes'])).split('\n');
  const refs = listed.flatMap((line) => {
    const [, name, target, head, upstream] = /^(\S+) (\S*) (.) (\S*)$/.exec(line) ?? [];
    return name ? { name, target, isCurrent: head === '*', upstream } : [];
  });
  const exists = (name: string | undefined): boolean => refs.some((ref) => ref.name === name);
  const current = refs.find(({ isCurrent }) => isCurrent);
  const isCurrent = (name: string): boolean => [name, name.slice(name.indexOf('/') + 1)].includes(current?.name ?? '');
  const remoteHeads = refs
    .flatMap(({ target }) => target || [])
    .sort((a, b) => Number(b.startsWith('origin/')) - Number(a.startsWith('origin/')));
  const branch = [...remoteHeads, ...USUAL_DEFAULTS.map((name) => `origin/${name}`), ...USUAL_DEFAULTS].find(exists);
  // The only branch is the default one, unless the clone has left the others out.
  if (branch === undefined && (!refs.every(({ name }) => isCurrent(name)) || (await isShallow(git)))) {
    throw new UsageError(
      'The default branch was not found. Fetch it and run `git remote set-head origin --auto`, or set `mergelint.baseline`.',
    );
  }
  const ref = (branch === undefined || isCurrent(branch)) && exists(current?.upstream) ? current?.upstream : branch;
  if (ref === undefined) return undefined;
  const commit = await git.ask('merge-base', '--end-of-options', 'HEAD', ref);
  if (commit) return { ref, commit };
  const remedy = (await isShallow(git)) ? 'Fetch more with `git fetch --unshallow`' : 'Set `mergelint.baseline`';
  throw new UsageError(`This branch has no commit in common with ${quoted(ref)} here. ${remedy}.`);
}

async function isShallow(git: Git): Promise<boolean> {
  return (await git.ask('rev-parse', '--is-shallow-repository')) === 'true';
}
