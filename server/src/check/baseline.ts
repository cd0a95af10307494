import { dirname } from 'pathe';
import { overlayFiles, type Files, type Replacement } from '../base/files';

/** The files as they were at a git revision. */
export interface Baseline {
  /** As the user named it. */
  readonly ref: string;
  readonly commit: string;
  /** What each file that differs on disk held then; undefined for one that has been added since. */
  readonly former: ReadonlyMap<string, Replacement>;
  readonly files: Files;
}

export function baselineOf(
  disk: Files,
  ref: string,
  commit: string,
  former: ReadonlyMap<string, Replacement>,
): Baseline {
  return { ref, commit, former, files: overlayFiles(disk, former) };
}

/** Whether something that a render read, or a file in a folder that it listed, has changed. */
export function isAffected(reads: ReadonlySet<string>, changed: Iterable<string>): boolean {
  for (const file of changed) if (reads.has(file) || reads.has(dirname(file))) return true;
  return false;
}

const LEAST_LIKENESS = 0.5;

/**
 * Where a file was at the baseline: in place, or else the most alike of the files that have gone since. git's own
 * rename detection would miss a move that is not staged.
 */
export function formerPath(baseline: Baseline, now: Files, file: string): string | undefined {
  if (baseline.files.kind(file) === 'file') return file;
  const lines = new Set(now.text(file)?.split(/\r?\n/));
  const candidates = [...baseline.former.keys()]
    .filter((path) => baseline.files.kind(path) === 'file' && now.kind(path) === undefined)
    .map((path) => ({ path, likeness: likeness(lines, new Set(baseline.files.text(path)?.split(/\r?\n/))) }))
    .filter((candidate) => candidate.likeness >= LEAST_LIKENESS);
  const scoreOf = (candidate: (typeof candidates)[number]): number =>
    candidate.likeness + pathLikeness(file, candidate.path);
  return candidates.sort((a, b) => scoreOf(b) - scoreOf(a))[0]?.path;
}

export function pathLikeness(a: string, b: string): number {
  return likeness(new Set(a.split('/')), new Set(b.split('/')));
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return [...a].filter((part) => b.has(part)).length / Math.max(a.size, b.size, 1);
}
