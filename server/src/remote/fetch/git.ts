import { decodeText } from '../../base/encoding';
import { DOWNLOAD_LIMITS } from '../../base/limits';
import type { GitRelay, Tree } from '../../base/network';
import { asCode, printable, quoted } from '../../base/quote';
import { sourceKey, type GitRevision } from '../source';
import { requireWebUrl } from './client';
import { FetchFailure } from './failure';
import { createGitRelay } from './git-relay';
import { hostToContact } from './policy';
import { keepTree, type Download, type Session } from './session';
import { buildTree, requireWithinLimits, treeTooLarge, type TreeEntry } from './tree';
import { chooseTag, noSuchVersion } from './versions';

/** Throws `FetchFailure` where git fails. */
type RunGit = (args: readonly string[], input?: string) => Promise<Buffer>;

interface Revision {
  /** What to ask the server for: a commit, or an annotated tag. Undefined where it has come already. */
  readonly object?: string;
  readonly commit: string;
  readonly tag?: string;
}

const WHOLE_COMMIT = /^[\da-f]{40}$/i;
const SHORT_COMMIT = /^[\da-f]{7,39}$/i;
const FETCH = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules'];
/** Room for what git prints between the files of a tree. */
const OUTPUT_LIMIT = DOWNLOAD_LIMITS.treeBytes + 100 * DOWNLOAD_LIMITS.treeFiles;

/** `address` is the source's URL after mirrors. */
export function downloadRevision(session: Session, source: GitRevision, address: string): Promise<Download> {
  if (!/^https?:\/\//i.test(address)) throw notOverHttp(session, source);
  return withRemote(session, requireWebUrl(address), async (git) => {
    const { object, commit, tag } = await resolveRevision(git, source.reference);
    const identity = sourceKey({ ...source, reference: { kind: 'commit', value: commit } });
    const path = await keepTree(session, identity, async () => {
      if (object) await git([...FETCH, '--depth=1', 'origin', object]);
      return readTree(git, commit);
    });
    const exact = tag === undefined ? undefined : ({ ...source, reference: { kind: 'tag', value: tag } } as const);
    return { version: printable(tag ?? commit.slice(0, 7)), path, exact };
  });
}

function notOverHttp(session: Session, source: GitRevision): FetchFailure {
  const host = hostToContact(session.policy, source);
  const prefix = /^(ssh:\/\/)?(?:[^/]*@)?([\w.-]+:(?!\/\/)(?:\d+(?=\/))?|[\w.-]+(?=\/))/.exec(source.url);
  const mirror = prefix ? `${prefix[1] ?? ''}${prefix[2]}=https://${host}` : 'FROM=TO';
  return new FetchFailure(`git is fetched only over HTTPS. Name its HTTPS URL with ${asCode(`--mirror ${mirror}`)}.`);
}

function withRemote(session: Session, url: URL, work: (git: RunGit) => Promise<Download>): Promise<Download> {
  const relay = createGitRelay(session, url);
  // git only learns that a request failed, so the reason is kept here.
  let cause: unknown;
  const watched: GitRelay = (request) => relay(request).catch((error: unknown) => Promise.reject((cause = error)));
  return session.network.withGit(watched, session.signal, (git) =>
    work(async (args, input) => {
      const result = await git(args, OUTPUT_LIMIT, input);
      if (!result) throw new FetchFailure('git is not installed. Install it, and put it on PATH.');
      const { buffer, byteOffset, length } = result.stdout;
      if (length >= OUTPUT_LIMIT) throw treeTooLarge();
      if (result.status === 0) return Buffer.from(buffer, byteOffset, length);
      const complaint = result.stderr.trim().split('\n').at(-1) ?? '';
      throw cause ?? new FetchFailure(`git failed with ${quoted(complaint)}. Check the URL and the revision.`);
    }),
  );
}

async function resolveRevision(git: RunGit, { kind, value }: GitRevision['reference']): Promise<Revision> {
  const mayBeCommit = kind === 'commit' || kind === 'any';
  if (mayBeCommit && WHOLE_COMMIT.test(value)) return { object: value.toLowerCase(), commit: value.toLowerCase() };
  const [tag, branch] = [`refs/tags/${value}`, `refs/heads/${value}`];
  const anyName = [value || 'HEAD', `refs/${value}`, tag, branch];
  const names = { commit: [], range: [], tag: [tag], branch: [branch], name: anyName, any: anyName }[kind];
  const references = await listReferences(git, kind === 'name' || kind === 'any' ? [] : ['--heads', '--tags']);
  const named = names.map((name) => references.get(name)).find((found) => found !== undefined);
  if (named) return named;
  if (mayBeCommit && SHORT_COMMIT.test(value)) return findShortCommit(git, value);

  const tags = [...references.values()].flatMap((found) => found.tag ?? []);
  // `1.2` is more likely a branch that is gone than a range.
  const isRange = kind === 'range' || (kind === 'any' && /[*^~<>=|]|\.x\b| - /i.test(value));
  const chosen = isRange ? references.get(`refs/tags/${chooseTag(tags, value) ?? ''}`) : undefined;
  if (chosen) return chosen;
  if (isRange) throw noSuchVersion('The repository', tags, value);
  const noun = kind === 'name' || kind === 'any' ? 'revision' : kind;
  throw new FetchFailure(`The repository has no ${noun} ${quoted(value || 'HEAD')}. Check its name.`);
}

async function listReferences(git: RunGit, options: readonly string[]): Promise<Map<string, Revision>> {
  const lines = decodeText(await git(['ls-remote', ...options, 'origin'])).matchAll(/^([\da-f]{40})\t(.+)$/gm);
  const objects = new Map(Array.from(lines, ([, object = '', name = '']) => [name, object]));
  const names = [...objects].filter(([name]) => !name.endsWith('^{}'));
  return new Map(
    names.map(([name, object]) => [
      name,
      { object, commit: objects.get(`${name}^{}`) ?? object, tag: /^refs\/tags\/(.+)/.exec(name)?.[1] },
    ]),
  );
}

/** A server only knows a commit by its whole name. */
async function findShortCommit(git: RunGit, name: string): Promise<Revision> {
  await git([...FETCH, 'origin', 'refs/heads/*:refs/heads/*', 'refs/tags/*:refs/tags/*']);
  const [commit = ''] = decodeText(await git(['cat-file', '--batch-check'], `${name}^{commit}\n`)).split(' ');
  if (WHOLE_COMMIT.test(commit)) return { commit };
  throw new FetchFailure(`The repository has no single commit ${quoted(name)}. Give all 40 digits.`);
}

/** From the objects, and not by a checkout, so that no attribute or filter changes a file. Submodules are left out. */
async function readTree(git: RunGit, commit: string): Promise<Tree> {
  const listing = decodeText(await git(['ls-tree', '-r', '-z', '--long', commit]));
  const blobs: { isLink: boolean; object: string; size: number; path: string }[] = [];
  for (const [, mode, object = '', size, path = ''] of listing.matchAll(
    /(?<=^|\0)(\d+) blob (\w+) +(\d+)\t([^\0]*)/g,
  )) {
    if (blobs.push({ isLink: mode === '120000', object, size: Number(size), path }) > DOWNLOAD_LIMITS.treeFiles) break;
  }
  requireWithinLimits(blobs.map(({ size }) => size));
  const output = await git(['cat-file', '--batch'], blobs.map(({ object }) => `${object}\n`).join(''));
  let end = -1;
  return buildTree(
    blobs.map(({ isLink, size, path }): TreeEntry => {
      // Each is a line about the object, its content and a line break.
      const start = output.indexOf('\n', end + 1) + 1;
      end = start + size;
      return [path, isLink ? output.toString('utf8', start, end) : output.subarray(start, end)];
    }),
  );
}
