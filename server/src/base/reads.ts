import type { Files } from './files';
import { foldersUpFrom, PathSet } from './paths';

/** All that a result depends on. */
export interface Reads {
  /** The files whose content was read, the inventory's keys that were looked up, and those of `ReadKey`. */
  readonly contents: Set<string>;
  /** The paths of which it was only asked whether they exist. */
  readonly probes: Set<string>;
  readonly listings: Set<string>;
}

/** What a result can depend on beside files. An editor's session takes none of these to change. */
export const ReadKey = {
  /** Before a path that the settings exclude, unless it is named. */
  exemption: 'exemption: ',
  /** Before the folder for which kustomize ran. */
  kustomize: 'kustomize: ',
  /** Something failed that may work the next time, such as a program that was stopped. */
  unrepeatable: 'unrepeatable',
} as const;

export const READ_KINDS = ['contents', 'probes', 'listings'] as const;

export function addReads(reads: Reads | undefined, more: Reads): void {
  if (reads) for (const kind of READ_KINDS) for (const path of more[kind]) reads[kind].add(path);
}

export function noReads(): Reads {
  return { contents: new Set(), probes: new Set(), listings: new Set() };
}

/** A view that records in `reads` every path that is asked for, present or not, and where its links lead. */
export function recordingFiles(base: Files, reads: Reads): Files {
  const recorded =
    <Result>(paths: Set<string>, read: (path: string) => Result) =>
    (path: string): Result => {
      if (!paths.has(path)) paths.add(path).add(base.realPath(path));
      return read(path);
    };
  return {
    kind: recorded(reads.probes, (path) => {
      const kind = base.kind(path);
      // A missing path becomes a folder as soon as a file is made below it.
      if (kind === undefined) reads.listings.add(path);
      return kind;
    }),
    list: recorded(reads.listings, (path) => base.list(path)),
    realPath: recorded(reads.probes, (path) => base.realPath(path)),
    bytes: recorded(reads.contents, (path) => base.bytes(path)),
    text: recorded(reads.contents, (path) => base.text(path)),
  };
}

/** What differs between two views of the files. */
export class FileChanges {
  private readonly edited: ReadonlySet<string>;
  private readonly created: PathSet;
  private readonly parents: ReadonlySet<string>;

  /** `edited` have other content. `createdOrDeleted` are files or whole folders. */
  constructor(files: Files, edited: readonly string[], createdOrDeleted: readonly string[] = []) {
    const withTargets = (paths: readonly string[]): string[] => paths.flatMap((path) => [path, files.realPath(path)]);
    this.edited = new Set(withTargets(edited));
    const paths = withTargets(createdOrDeleted);
    this.parents = new Set(paths.flatMap(foldersUpFrom));
    // git removes a folder with its last file.
    this.created = new PathSet([...paths, ...[...this.parents].filter((folder) => !files.kind(folder))]);
  }

  /** Where no path has come or gone, a result is affected only if it read one of these. */
  get editedOnly(): ReadonlySet<string> | undefined {
    return this.created.paths.length === 0 ? this.edited : undefined;
  }

  affects({ contents, probes, listings }: Reads): boolean {
    if (intersect(this.edited, contents) || intersect(this.parents, listings)) return true;
    if (this.created.paths.length === 0) return false;
    return [contents, probes, listings].some((paths) => [...paths].some((path) => this.created.contains(path)));
  }
}

function intersect(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  if (a.size > b.size) return intersect(b, a);
  for (const item of a) if (b.has(item)) return true;
  return false;
}
