import type { ProgramResult } from './host';

/** Everything that `fetch` asks of the machine. It decides nothing: `remote/fetch` says whom it may contact. */
export interface Network {
  /** Looks a URL's host up. Rejects with the system's error, which has a `code`. */
  findRoute(url: URL): Promise<Route>;
  /** One request: no redirect is followed. Rejects with an error whose `code` is a `SendFault` or the system's. */
  send(request: HttpRequest, signal: AbortSignal): Promise<HttpResponse>;
  /**
   * Lends git in an empty repository, without the user's configuration. All that it asks of the remote `origin` goes
   * to `relay`, so git itself has no address, login or certificate to get wrong.
   */
  withGit<Result>(relay: GitRelay, signal: AbortSignal, work: (git: Git) => Promise<Result>): Promise<Result>;
  /** Helm's and Docker's files of registry logins, in that order. */
  readonly registryFiles: readonly string[];
  /** What `docker-credential-NAME get` prints; undefined if it fails. */
  askRegistryHelper(name: string, server: string, signal: AbortSignal): Promise<string | undefined>;
  /** What `git credential fill` prints; undefined if it would have to ask the user. */
  askGitHelper(url: URL, signal: AbortSignal): Promise<string | undefined>;
  /** Makes a folder of the cache in one step, unless another run has. */
  storeTree(folder: string, tree: Tree): Promise<void>;
  /** Replaces a file of the cache in one step. */
  storeText(file: string, text: string): Promise<void>;
}

/** `private` is any address that is neither of the others. */
export type AddressScope = 'public' | 'loopback' | 'private';

export interface Route {
  readonly scope: AddressScope;
  /** The only addresses that a direct connection may use. */
  readonly addresses: readonly string[];
  readonly proxy?: string;
}

export interface HttpRequest {
  /** Its login is not sent. */
  readonly url: URL;
  readonly route: Route;
  /** In lower case. The answer is unpacked only if they hold `accept-encoding`. */
  readonly headers: Readonly<Record<string, string>>;
  /** Makes it a POST. */
  readonly body?: Uint8Array;
  readonly byteLimit: number;
  readonly silenceSeconds: number;
  readonly totalSeconds: number;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** Empty unless the status is 200. */
  readonly body: Buffer;
}

export type SendFault = 'TOO_LARGE' | 'SILENT' | 'OVERDUE' | 'PROXY';

/** `path` is what git puts after the repository's URL. */
export type GitRelay = (request: Pick<HttpRequest, 'headers' | 'body'> & { path: string }) => Promise<HttpResponse>;

/** Undefined if git is not installed. Its output is cut at `outputLimit` bytes. */
export type Git = (args: readonly string[], outputLimit: number, input?: string) => Promise<ProgramResult | undefined>;

/** By relative paths without `..`. */
export interface Tree {
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** Each leads to a real folder of the tree. */
  readonly folderLinks: ReadonlyMap<string, string>;
}
