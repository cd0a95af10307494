import { LRUCache } from 'lru-cache';
import type { Files } from '../../base/files';
import { spend } from '../go/budget';
import { globMatcher } from '../go/regexp';

type IgnoreTest = (path: string, isFolder: boolean) => boolean;

const ignoreTests = new LRUCache<string, IgnoreTest>({ max: 50, memoMethod: (text) => parseIgnoreFile(text) });

/** The files of one chart, on disk or in an archive, less those that `.helmignore` names. Paths are relative. */
export class ChartFolder {
  private constructor(
    readonly files: Files,
    readonly path: string,
    readonly isArchived: boolean,
    private readonly isIgnored: IgnoreTest,
  ) {}

  static onDisk(files: Files, path: string): ChartFolder {
    return new ChartFolder(files, path, false, ignoreTests.memo(files.text(`${path}/.helmignore`) ?? ''));
  }

  static inArchive(files: Files, path: string): ChartFolder {
    return new ChartFolder(files, path, true, () => false);
  }

  /** A vendored subchart, to which only the outermost `.helmignore` applies. */
  subfolder(relative: string): ChartFolder {
    const isIgnored: IgnoreTest = (path, isFolder) => this.isIgnored(`${relative}/${path}`, isFolder);
    return new ChartFolder(this.files, this.absolute(relative), this.isArchived, isIgnored);
  }

  absolute(relative: string): string {
    return relative ? `${this.path}/${relative}` : this.path;
  }

  /** The text of a file at the top of the chart. */
  text(name: string): string | undefined {
    return this.isIgnored(name, false) ? undefined : this.files.text(this.absolute(name));
  }

  list(folder: string): { path: string; isFolder: boolean }[] {
    const names = folder && this.isIgnored(folder, true) ? [] : this.files.list(this.absolute(folder));
    spend(names.length * 20);
    return names.flatMap((name) => {
      const path = folder ? `${folder}/${name}` : name;
      const kind = this.files.kind(this.absolute(path));
      return kind && !this.isIgnored(path, kind === 'folder') ? [{ path, isFolder: kind === 'folder' }] : [];
    });
  }

  /** The files below a folder. Links are followed as Helm follows them, except round a loop. */
  walk(folder: string, ancestors: readonly string[] = []): string[] {
    const entries = this.list(folder);
    if (!entries.some(({ isFolder }) => isFolder) && ancestors.length === 0) return entries.map(({ path }) => path);
    const real = this.files.realPath(this.absolute(folder));
    if (ancestors.includes(real)) return [];
    return entries.flatMap(({ path, isFolder }) => (isFolder ? this.walk(path, [...ancestors, real]) : [path]));
  }

  /** True for a file that a link puts outside the chart's folder. */
  leadsOutside(relative: string): boolean {
    return !this.files.realPath(this.absolute(relative)).startsWith(`${this.files.realPath(this.path)}/`);
  }
}

/** Unlike in `.gitignore`, a rule with `!` ignores everything that it does not match. */
function parseIgnoreFile(text: string): IgnoreTest {
  const lines = text.split('\n').map((line) => line.trim());
  const rules = [...lines.filter((line) => line && !line.startsWith('#')), 'templates/.*'].map((line): IgnoreTest => {
    const [isNegated, isForFolders] = [line.startsWith('!'), line.endsWith('/')];
    const glob = line.slice(isNegated ? 1 : 0, isForFolders ? -1 : undefined);
    const [matches, isForNames] = [globMatcher(glob.replace(/^\//, '')), !glob.includes('/')];
    return (path, isFolder) =>
      isNegated !== ((isFolder || !isForFolders) && matches(isForNames ? path.slice(path.lastIndexOf('/') + 1) : path));
  });
  return (path, isFolder) => rules.some((ignores) => ignores(path, isFolder));
}
