import type { Files } from './files';
import type { Network } from './network';

export interface ProgramResult {
  readonly status: number;
  readonly stdout: Uint8Array;
  readonly stderr: string;
  /** It was stopped at the time limit, and `stderr` is a clause that says so. */
  readonly isOverdue?: boolean;
}

/** Where Helm keeps the chart archives that it has downloaded, and the list of their repositories. */
export interface HelmFolders {
  /** Helm 3's part, of files named `NAME-VERSION.tgz`. */
  readonly repository: string;
  /** Helm 4's part, of files named `ab/abcdef….chart` after their digest. */
  readonly content: string;
  /** Helm's `repositories.yaml`. */
  readonly repositoriesFile: string;
}

/** What must hold for a write to happen. */
export interface WriteGuard {
  /** The text that the file had when it was read; undefined if there was no file. */
  readonly was: string | undefined;
  /** The repository's root. A path inside it is not followed through a link to a file outside it. */
  readonly within: string;
}

/** Where the files of a copy come from. */
export interface CopySource {
  /** The checkout. No program starts inside it. */
  readonly root: string;
  /** A version manager's shim is told the plain version number that holds in this folder. */
  readonly folder: string;
}

/** What the command keeps between runs. Where the folder cannot be used, nothing is read and nothing is kept. */
export interface ResultStore {
  /** Undefined also where it is damaged, or was written by another build. */
  read(name: string): Buffer | undefined;
  /** In one step. It does nothing where a file has changed during this run, or could not be read. */
  write(name: string, parts: readonly Uint8Array[]): void;
  /** Changes whenever the file does. Undefined for one that has changed too lately to tell. */
  stampOf(file: string): string | undefined;
  /** Changes with the program that `runOnCopy` would run. */
  identify(program: string, source: CopySource): string;
}

/** Everything that mergelint asks of the machine. */
export interface Host {
  readonly workingFolder: string;
  readonly helmFolders: HelmFolders;
  /** Where `fetch` keeps what it downloads, and the command its results. */
  readonly cacheFolder: string;
  /** The disk. It remembers what it has read, until `forget`. */
  readonly disk: Files;
  /** Says that a file or folder has changed on disk. */
  forget(path: string): void;
  /** Lets go of most of the text that `disk` remembers. */
  shrink(): void;
  /**
   * The YAML and JSON files below a folder that git tracks or `.gitignore` does not name, sorted. It follows no linked
   * folder. It asks git through `this.run`, so a host whose `run` is replaced runs nothing.
   */
  walk(this: Pick<Host, 'run'>, folder: string): Promise<string[]>;
  /** Calls back when a file directly in a folder changes, until the returned function is called. */
  watch(folder: string, onChange: () => void): () => void;
  /** Replaces a file's text in one step, keeping encoding, mode and owner; or leaves it and throws `UnreadableFile`. */
  write(file: string, text: string, guard?: WriteGuard): Promise<void>;
  /**
   * Undefined if the program is not installed. It never starts in `folder`, which is not trusted: git is pointed at it,
   * with its filters, hooks and network turned off. `onStderr` gets what another program prints, as it comes.
   */
  run(
    program: string,
    args: readonly string[],
    folder: string,
    input?: string,
    onStderr?: (text: string) => void,
  ): Promise<ProgramResult | undefined>;
  /** As `run`, in a temporary folder that holds only `files`, by relative path. */
  runOnCopy(
    program: string,
    args: readonly string[],
    files: ReadonlyMap<string, Uint8Array>,
    source?: CopySource,
  ): Promise<ProgramResult | undefined>;
  openResultStore(this: Pick<Host, 'cacheFolder'>): ResultStore;
  /** Loads the only code that can reach the network. Only `fetch` calls it. */
  openNetwork(this: Pick<Host, 'cacheFolder'>): Promise<Network>;
}
