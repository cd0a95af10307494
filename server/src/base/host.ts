import type { Files } from './files';

export interface ProgramResult {
  readonly status: number;
  readonly stdout: Uint8Array;
  readonly stderr: string;
  /** It was stopped at the time limit, and `stderr` is a clause that says so. */
  readonly isOverdue?: boolean;
}

/** Where Helm keeps the chart archives that it has downloaded. */
export interface HelmCacheFolder {
  /** Helm 3's part, of files named `NAME-VERSION.tgz`. */
  readonly repository: string;
  /** Helm 4's part, of files named `ab/abcdef….chart` after their digest. */
  readonly content: string;
}

/** Everything that mergelint asks of the machine. */
export interface Host {
  readonly workingFolder: string;
  readonly helmCacheFolder: HelmCacheFolder;
  /** The disk. It remembers what it has read, until `forget`. */
  readonly disk: Files;
  /** Says that a file or folder has changed on disk. */
  forget(path: string): void;
  /** The YAML and JSON files below a folder that `.gitignore` does not name, sorted. It follows no linked folder. */
  walk(folder: string): Promise<string[]>;
  /** Calls back when a file directly in a folder changes, until the returned function is called. */
  watch(folder: string, onChange: () => void): () => void;
  /** Replaces a file's text in one step, keeping its encoding and mode. Throws `UnreadableFile` if it cannot. */
  write(file: string, text: string): Promise<void>;
  /** Undefined if the program is not installed. */
  run(program: string, args: readonly string[], folder: string, input?: string): Promise<ProgramResult | undefined>;
  /** As `run`, in a temporary folder that holds only `files`, by relative path. */
  runOnCopy(
    program: string,
    args: readonly string[],
    files: ReadonlyMap<string, Uint8Array>,
  ): Promise<ProgramResult | undefined>;
}
