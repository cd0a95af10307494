import { basename, dirname, join } from 'pathe';
import { decodeFile, UnreadableFile, type EntryKind, type Files } from './files';

/** What a file holds in a view. `undefined` hides the file, and an error makes it unreadable. */
export type FileContent = string | Uint8Array | UnreadableFile | undefined;

/** A view of other files with some replaced, added or hidden, under whichever link they are read. */
export class EditedFiles implements Files {
  private readonly contents = new Map<string, FileContent>();
  /** The names in each folder that lead to added files. */
  private readonly added = new Map<string, Set<string>>();

  constructor(
    private readonly base: Files,
    contents: Iterable<readonly [string, FileContent]> = [],
  ) {
    for (const [file, content] of contents) this.set(file, content);
  }

  /** A text is an edit, which a link passes on to its target. Any other content takes the place of the link. */
  set(file: string, content: FileContent): void {
    const real = typeof content === 'string' ? this.base.realPath(file) : this.entryPath(file);
    this.contents.set(real, content);
    if (content === undefined) return;
    for (let [path, folder] = [real, dirname(real)]; folder !== path; [path, folder] = [folder, dirname(folder)]) {
      const siblings = this.added.get(folder);
      this.added.set(folder, (siblings ?? new Set<string>()).add(basename(path)));
      if (siblings) break;
    }
  }

  kind(path: string): EntryKind | undefined {
    const key = this.keyOf(path);
    if (key !== undefined) return this.contents.get(key) === undefined ? undefined : 'file';
    return this.base.kind(path) ?? (this.added.has(this.realPath(path)) ? 'folder' : undefined);
  }

  list(folder: string): readonly string[] {
    const names = new Set([...this.base.list(folder), ...(this.added.get(this.realPath(folder)) ?? [])]);
    const prefix = folder.replace(/\/?$/, '/');
    return [...names].filter((name) => this.keyOf(prefix + name) === undefined || this.kind(prefix + name)).sort();
  }

  realPath(path: string): string {
    return this.base.realPath(path);
  }

  bytes(file: string): Uint8Array | undefined {
    const key = this.keyOf(file);
    if (key === undefined) return this.base.bytes(file);
    const content = this.readable(key);
    return typeof content === 'string' ? Buffer.from(content) : content;
  }

  text(file: string): string | undefined {
    const key = this.keyOf(file);
    if (key === undefined) return this.base.text(file);
    const content = this.readable(key);
    return content instanceof Uint8Array ? decodeFile(file, content) : content;
  }

  private readable(key: string): Exclude<FileContent, UnreadableFile> {
    const content = this.contents.get(key);
    if (content instanceof UnreadableFile) throw content;
    return content;
  }

  private keyOf(path: string): string | undefined {
    if (this.contents.size === 0) return undefined;
    if (this.contents.has(path)) return path;
    const real = this.realPath(path);
    return real === path ? undefined : [this.entryPath(path), real].find((key) => this.contents.has(key));
  }

  /** The path with the links of its folders resolved, but not its own. */
  private entryPath(path: string): string {
    return join(this.realPath(dirname(path)), basename(path));
  }
}
