import { join } from 'pathe';
import type { Files, Replacement } from '../base/files';
import type { Host, ProgramResult } from '../base/host';
import { foldersUpFrom } from '../base/paths';
import { UsageError } from '../base/problem';
import { quoted } from '../base/quote';
import { baselineOf, type Baseline } from '../check/baseline';

export function gitRootOf(files: Files, folder: string): string | undefined {
  return foldersUpFrom(folder).find((candidate) => files.kind(join(candidate, '.git')));
}

/** The former text of other files, which may be large, cannot change a keyed list. */
const RELEVANT = /\.(k?ya?ml|json|tpl|tgz|txt|env)$|(^|\/)(templates\/|Kustomization$|\.helmignore$)/;

/** Reads what has changed since a revision. Throws `UsageError` where there is no such revision here. */
export async function loadBaseline(host: Host, root: string, ref: string): Promise<Baseline> {
  const git = async (args: readonly string[], input?: string): Promise<ProgramResult> => {
    const result = await host.run('git', args, root, input);
    if (!result) throw new UsageError('Comparing with a revision needs git, which is not installed.');
    return result;
  };
  const output = async (args: readonly string[], input?: string): Promise<Buffer> => {
    const { status, stdout, stderr } = await git(args, input);
    if (status !== 0) throw new UsageError(`git cannot compare with ${quoted(ref)}: ${stderr.split('\n')[0]}`);
    return Buffer.from(stdout.buffer, stdout.byteOffset, stdout.length);
  };
  const resolved = await git(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  if (resolved.status !== 0) {
    const isShallow = String(await output(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
    throw new UsageError(
      isShallow
        ? `${quoted(ref)} is not in this shallow clone. Fetch it first, with \`git fetch --unshallow\` or \`fetch-depth: 0\`.`
        : `${quoted(ref)} is no commit, branch or tag of this repository.`,
    );
  }
  const commit = Buffer.from(resolved.stdout).toString().trim();
  const [diff, untracked] = await Promise.all([
    output([
      'diff',
      '--raw',
      '-z',
      '--no-abbrev',
      '--no-renames',
      '--no-ext-diff',
      '--ignore-submodules',
      commit,
      '--',
    ]),
    output(['ls-files', '--others', '--exclude-standard', '-z']),
  ]);
  const former = new Map<string, Replacement>();
  const blobs: { path: string; id: string }[] = [];
  for (const path of String(untracked).split('\0')) if (RELEVANT.test(path)) former.set(join(root, path), undefined);
  for (const [, mode = '', id = '', path = ''] of String(diff).matchAll(/:(\d+) \d+ (\w+) [^\0]*\0([^\0]*)\0/g)) {
    if (!RELEVANT.test(path)) continue;
    if (mode === '000000') former.set(join(root, path), undefined);
    if (mode.startsWith('100')) blobs.push({ path, id });
  }
  const batch = await output(['cat-file', '--batch'], blobs.map(({ id }) => `${id}\n`).join(''));
  let offset = 0;
  for (const { path } of blobs) {
    const start = batch.indexOf('\n', offset) + 1;
    const size = Number(batch.toString('latin1', offset, start).split(' ')[2]);
    if (Number.isNaN(size)) throw new UsageError(`This clone lacks ${quoted(path)} at ${quoted(ref)}. Fetch it first.`);
    former.set(join(root, path), batch.subarray(start, start + size));
    offset = start + size + 1;
  }
  return baselineOf(host.disk, ref, commit, former);
}
