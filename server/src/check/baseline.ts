import type { Files } from '../base/files';
import type { EditedFiles, FileContent } from '../base/edited-files';
import type { PathSet } from '../base/paths';
import type { Reads } from '../base/reads';
import type { Context } from '../deployment/context';
import type { Declaration } from '../deployment/deployment';

/** The files as they were at a git revision. */
export interface Baseline {
  /** As it is named to the user. */
  readonly ref: string;
  readonly commit: string;
  /** What each file that differs on disk held then; undefined for one that has been added since. */
  readonly former: ReadonlyMap<string, FileContent>;
  /** The files and folders that git ignores, so that nothing is known of their past. */
  readonly ignored: PathSet;
  /** The submodules whose commit of that time is not here, and the links that led to another folder. */
  readonly unavailable: PathSet;
  /** Today's disk, under `former`. */
  readonly files: EditedFiles;
}

/** What a baseline says about one deployment. */
export interface FormerDeployment {
  readonly baseline: Baseline;
  /** The view of that revision. */
  readonly context: Context;
  /** Undefined where it did not exist, or where `unseenCause` says why that cannot be told. */
  readonly declaration: Declaration | undefined;
  readonly unseenCause?: string;
  /** Whether the declaration, or anything that today's render read, was different then. */
  differs(reads: Reads): boolean;
  /** The others that may have deployed an object of this name then. */
  findOthers(name: string): Declaration[];
}

const LEAST_LIKENESS = 0.5;

/**
 * Where a file was at the baseline: in place, or else the most alike of the files that have gone since. git's own
 * rename detection would miss a move that is not staged.
 */
export function findFormerPath(baseline: Baseline, now: Files, file: string): string | undefined {
  if (baseline.files.kind(file) === 'file') return file;
  const linesIn = (content: FileContent): Set<string> =>
    new Set(content instanceof Uint8Array ? Buffer.from(content).toString().split(/\r?\n/) : []);
  const gone = [...baseline.former].filter(([path, content]) => content && now.kind(path) === undefined);
  const lines = linesIn(gone.length > 0 ? now.bytes(file) : undefined);
  const candidates = gone
    .map(([path, content]) => ({ path, likeness: likeness(lines, linesIn(content)) }))
    .filter((candidate) => candidate.likeness >= LEAST_LIKENESS);
  const score = (candidate: (typeof candidates)[number]): number =>
    candidate.likeness + pathLikeness(file, candidate.path);
  return candidates.sort((a, b) => score(b) - score(a))[0]?.path;
}

export function pathLikeness(a: string, b: string): number {
  return likeness(new Set(a.split('/')), new Set(b.split('/')));
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((part) => b.has(part)).length / Math.max(a.size, b.size, 1);
}
