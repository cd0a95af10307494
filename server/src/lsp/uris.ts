import { basename, join, normalize, relative } from 'pathe';
import { URI } from 'vscode-uri';
import { isInside } from '../base/paths';
import { PREVIEW_SCHEME } from './protocol';

/** Copies of a file at another revision, and our own previews: findings in them would only repeat others. */
const UNCHECKED_SCHEMES = new Set([
  PREVIEW_SCHEME,
  ...'git gitlens scm pr review fugitive diffview gitsigns merge-conflict.conflict-diff conflictResolution'.split(' '),
  ...'vscode-local-history vscode-userdata vscode-settings output comment'.split(' '),
]);

/** Turns URIs into core paths and back. Clients spell one URI in many ways, and each is answered in its own. */
export class Uris {
  private readonly spellings = new Map<string, string>();
  private readonly madeUpPaths = new Map<string, string>();
  private folderUris = new Map<string, string>();

  /** `fallbackFolder` holds the buffers that have no file, where there is no workspace folder. */
  constructor(private readonly fallbackFolder: string) {}

  get folders(): ReadonlyMap<string, string> {
    return this.folderUris;
  }

  setFolders(uris: readonly string[]): void {
    this.folderUris = new Map(
      uris.flatMap((uri) => {
        const path = filePathOf(uri);
        return path === undefined ? [] : [[path, uri] as const];
      }),
    );
  }

  /** The path under which a buffer is checked; undefined for one that is not. */
  open(uri: string): string | undefined {
    if (UNCHECKED_SCHEMES.has(URI.parse(uri).scheme)) return undefined;
    const path = this.pathOf(uri) ?? this.makeUpPath(uri);
    this.spellings.set(path, uri);
    return path;
  }

  pathOf(uri: string): string | undefined {
    return this.madeUpPaths.get(uri) ?? filePathOf(uri);
  }

  uriOf(path: string): string {
    const known = this.spellings.get(path);
    if (known !== undefined) return known;
    for (const [folder, uri] of this.folderUris) {
      if (!isInside(folder, path)) continue;
      return [uri.replace(/\/$/, ''), ...relative(folder, path).split('/').map(encodeURIComponent)].join('/');
    }
    return URI.file(path).toString();
  }

  /** In the workspace, so that its settings apply. The name has no extension, so that it is not a file's. */
  private makeUpPath(uri: string): string {
    const { scheme, path } = URI.parse(uri);
    const [folder = this.fallbackFolder] = this.folderUris.keys();
    const made = join(folder, `${basename(path)} (${scheme} ${this.madeUpPaths.size + 1})`);
    this.madeUpPaths.set(uri, made);
    return made;
  }
}

/** Absolute, with forward slashes and an upper-case drive letter. Neovim calls an unnamed buffer `file://`. */
export function filePathOf(uri: string): string | undefined {
  const { scheme, authority, path } = URI.parse(uri);
  if (scheme !== 'file' || path === '/') return undefined;
  const isShare = authority !== '' && authority !== 'localhost';
  return normalize(isShare ? `//${authority}${path}` : path.replace(/^\/(?=[a-z]:)/i, '')).replace(/(?<=[^:])\/$/, '');
}
