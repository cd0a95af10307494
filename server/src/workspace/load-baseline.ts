import ignore from 'ignore';
import { basename, dirname, join, relative, resolve } from 'pathe';
import { EditedFiles, type FileContent } from '../base/edited-files';
import { tooLarge, UnreadableFile, type Files } from '../base/files';
import type { Host } from '../base/host';
import { LIMITS } from '../base/limits';
import { PathSet } from '../base/paths';
import type { Baseline } from '../check/baseline';
import type { DocumentCache } from '../syntax/yaml/documents';
import { listReplacedArchives } from './former-archives';
import { gitIn, type Git, type Revision } from './git';

interface Differences {
  readonly former: Map<string, FileContent>;
  /** The links that led elsewhere then, with where they led. */
  readonly links: Map<string, string>;
  readonly ignored: string[];
  readonly unavailable: string[];
}

/** Reads what has changed since a revision, and runs no program that the repository names. Throws `UsageError`. */
export async function loadBaseline(
  host: Host,
  documents: DocumentCache,
  root: string,
  revision: Revision,
): Promise<Baseline> {
  const differences: Differences = { former: new Map(), links: new Map(), ignored: [], unavailable: [] };
  await compare(host, root, revision.commit, differences);
  const { former, links } = differences;
  const ignored = new PathSet(differences.ignored);
  const files = new EditedFiles(host.disk, former);
  const set = (path: string, content: FileContent): void => {
    former.set(path, content);
    files.set(path, content);
  };
  for (const [link, target] of links) {
    if (files.kind(target) === 'folder' && files.realPath(target) === host.disk.realPath(link)) continue;
    if (host.disk.kind(link) === 'folder') differences.unavailable.push(link);
    else set(link, readThroughLink(files, link, target));
  }
  for (const archive of listReplacedArchives(documents, host.disk, files, [...former.keys()], ignored.paths)) {
    if (ignored.contains(archive)) set(archive, undefined);
  }
  return { ...revision, former, files, ignored, unavailable: new PathSet(differences.unavailable) };
}

const Mode = { absent: '000000', link: '120000', submodule: '160000' };

async function compare(host: Host, root: string, commit: string, differences: Differences): Promise<void> {
  const git = gitIn(host, root);
  const list = async (...args: readonly string[]): Promise<string[]> =>
    String(await git.read(args))
      .split('\0')
      .filter(Boolean);
  const [diff, untracked, ignored] = await Promise.all([
    // Unlike `diff`, this never writes the index. It lists a file that was only touched, too.
    git.read(['diff-index', '--raw', '-z', '--no-renames', '--ignore-submodules=all', commit, '--']),
    list('ls-files', '--others', '--exclude-standard', '-z'),
    list('ls-files', '--others', '--exclude-standard', '--ignored', '--directory', '-z'),
  ]);
  const absolute = (path: string): string => join(root, path).replace(/\/$/, '');
  // A path that ends in a slash is another repository.
  for (const path of [...ignored, ...untracked.filter((each) => each.endsWith('/'))])
    differences.ignored.push(absolute(path));
  for (const path of untracked) if (!path.endsWith('/')) differences.former.set(absolute(path), undefined);
  const changed = Array.from(
    String(diff).matchAll(/:(\d+) (\d+) (\w+) [^\0]*\0([^\0]*)\0/g),
    ([, mode = '', now = '', id = '', path = '']) => ({ mode, now, id, path }),
  );
  for (const { mode, path } of changed) if (mode === Mode.absent) differences.former.set(absolute(path), undefined);
  const stored = changed.filter(({ mode }) => mode !== Mode.absent && mode !== Mode.submodule);
  const contents = await readBlobs(
    git,
    stored.map(({ id, path }) => ({ id, file: absolute(path) })),
  );
  const isFiltered = await findFiltered(
    git,
    root,
    stored.map(({ path }) => path),
    contents,
  );
  for (const { mode, path } of stored) {
    const [file, content] = [absolute(path), contents.get(absolute(path))];
    if (mode === Mode.link && content instanceof Uint8Array)
      differences.links.set(file, resolve(dirname(file), Buffer.from(content).toString()));
    else if (!isFiltered(path)) differences.former.set(file, content);
    else
      differences.former.set(
        file,
        new UnreadableFile(
          file,
          'The file is stored through a git filter, which mergelint does not run.',
          'out-of-reach',
        ),
      );
  }
  if (!host.disk.kind(absolute('.gitmodules')) && !differences.former.has(absolute('.gitmodules'))) return;
  for (const line of await list('ls-tree', '-r', '-d', '-z', commit)) {
    const [, id, path] = /^160000 commit (\w+)\t(.*)/s.exec(line) ?? [];
    if (!id || !path) continue;
    const folder = absolute(path);
    const isCheckedOut = host.disk.kind(join(folder, '.git')) !== undefined;
    if (isCheckedOut && (await gitIn(host, folder).ask('cat-file', '-t', id)) === 'commit')
      await compare(host, folder, id, differences);
    else if (host.disk.list(folder).length > 0) differences.unavailable.push(folder);
  }
}

/** Past this, changed files that are not YAML are left unread. A chart reads such a file only as data. */
const MOST_OTHER_BYTES = 2 * LIMITS.fileBytes;

async function readBlobs(git: Git, blobs: readonly { id: string; file: string }[]): Promise<Map<string, FileContent>> {
  const contents = new Map<string, FileContent>();
  if (blobs.length === 0) return contents;
  const idsOf = (some: typeof blobs): string => some.map(({ id }) => `${id}\n`).join('');
  const sizes = String(await git.read(['cat-file', '--batch-check'], idsOf(blobs)))
    .split('\n')
    .map((line) => Number(line.split(' ')[2]));
  let room = MOST_OTHER_BYTES;
  const wanted = blobs
    .map((blob, index) => ({ ...blob, size: sizes[index] ?? NaN }))
    .sort((a, b) => a.size - b.size)
    .filter(({ file, size }) => {
      if (Number.isNaN(size))
        contents.set(file, new UnreadableFile(file, 'This clone lacks the file.', 'out-of-reach'));
      else if (size > LIMITS.fileBytes || (!/\.(k?ya?ml|json|tpl|gotmpl|tf|tgz)$/.test(file) && (room -= size) < 0))
        contents.set(file, tooLarge(file));
      return !contents.has(file);
    });
  const batch = await git.read(['cat-file', '--batch'], idsOf(wanted));
  let offset = 0;
  for (const { file, size } of wanted) {
    const start = batch.indexOf('\n', offset) + 1;
    contents.set(file, batch.subarray(start, start + size));
    offset = start + size + 1;
  }
  return contents;
}

/** By today's attributes, and by those that have changed since. */
async function findFiltered(
  git: Git,
  root: string,
  paths: readonly string[],
  contents: ReadonlyMap<string, FileContent>,
): Promise<(path: string) => boolean> {
  const answers =
    paths.length > 0 ? String(await git.read(['check-attr', '-z', '--stdin', 'filter'], paths.join('\0'))) : '';
  const filtered = new Set(
    Array.from(answers.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)).flatMap(([, path, value = '']) =>
      /^un(specified|set)$/.test(value) ? [] : path,
    ),
  );
  const formerRules = [...contents].flatMap(([file, content]) => {
    if (basename(file) !== '.gitattributes' || !(content instanceof Uint8Array)) return [];
    const patterns = Array.from(
      Buffer.from(content)
        .toString()
        .matchAll(/^\s*([^\s#]\S*)\s.*\bfilter=/gm),
      ([, pattern = '']) => pattern,
    );
    return { folder: dirname(file), rules: ignore({ allowRelativePaths: true }).add(patterns) };
  });
  return (path) =>
    filtered.has(path) ||
    formerRules.some(
      ({ folder, rules }) =>
        join(root, path).startsWith(`${folder}/`) && rules.ignores(relative(folder, join(root, path))),
    );
}

function readThroughLink(files: Files, link: string, target: string): FileContent {
  const unreadable = new UnreadableFile(link, 'This link led to another folder then, or to no file.', 'out-of-reach');
  try {
    return files.bytes(target) ?? unreadable;
  } catch (error) {
    if (error instanceof UnreadableFile) return error;
    throw error;
  }
}
