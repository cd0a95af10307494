import { dirname, resolve } from 'pathe';
import { splitDocuments } from '../../syntax/yaml/split';
import { overlayFiles, type Files } from '../../base/files';
import { groupBy } from '../../base/group';
import type { Host } from '../../base/host';
import { isInside } from '../../base/paths';
import { readEditorSettings, type EditorSettings } from '../../settings/editor';
import { createCaches, type Caches, type Context } from '../../deployment/context';
import { gitRootOf } from '../../workspace/git';
import { createPace } from './pace';
import { Repository } from './repository';

export interface Configuration {
  /** Each workspace folder with its `mergelint.*` settings, as the editor sends them. */
  readonly folders: ReadonlyMap<string, unknown>;
  /** The settings for a file that is in no folder. */
  readonly fallback?: unknown;
  /** Whether the editor reports changes on disk. */
  readonly isWatched?: boolean;
}

const PASSING_MS = 30_000;

/** The editor's buffers, folders and settings, from which each check gets one consistent view. */
export class Views {
  readonly caches: Caches;
  readonly pause = createPace();
  private readonly buffers = new Map<string, string>();
  private snapshot: Files | undefined;
  private settingsByFolder = new Map<string, EditorSettings>();
  private fallback = readEditorSettings({});
  private repositoriesByRoot = new Map<string, Repository>();
  private passing: { readonly caches: Caches; readonly expiry: NodeJS.Timeout } | undefined;

  constructor(readonly host: Host) {
    this.caches = createCaches(host);
  }

  get files(): Files {
    return (this.snapshot ??= overlayFiles(this.host.disk, new Map(this.buffers)));
  }

  get openFiles(): string[] {
    return [...this.buffers.keys()];
  }

  get repositories(): Repository[] {
    return [...this.repositoriesByRoot.values()];
  }

  get settingsFaults(): string[] {
    return [...new Set([this.fallback, ...this.settingsByFolder.values()].flatMap(({ faults }) => faults))];
  }

  /** For files that are not open. What a large workspace puts there is let go soon after its last use. */
  passingCaches(): Caches {
    this.passing ??= {
      caches: createCaches(this.host),
      expiry: setTimeout(() => (this.passing = undefined), PASSING_MS).unref(),
    };
    this.passing.expiry.refresh();
    return this.passing.caches;
  }

  isOpen(file: string): boolean {
    return this.buffers.has(file);
  }

  /** Undefined closes the buffer. */
  setBuffer(file: string, text: string | undefined): void {
    const former = this.buffers.get(file);
    if (former !== undefined && text !== undefined && former !== text) {
      this.caches.documents.forgetReplaced(splitDocuments(former), splitDocuments(text));
      this.caches.helm.forget(former);
    }
    if (text === undefined) this.buffers.delete(file);
    else this.buffers.set(file, text);
    this.snapshot = undefined;
  }

  configure({ folders, fallback }: Configuration): void {
    this.settingsByFolder = new Map([...folders].map(([folder, sent]) => [folder, readEditorSettings(sent)]));
    this.fallback = readEditorSettings(fallback);
    const old = this.repositoriesByRoot;
    const byRoot = groupBy(folders.keys(), (folder) => gitRootOf(this.host.disk, folder) ?? folder);
    this.repositoriesByRoot = new Map(
      [...byRoot].map(([root, inside]) => {
        const known = old.get(root);
        return [root, known?.folders.join() === inside.join() ? known : this.newRepository(root, inside)];
      }),
    );
    for (const [root, repository] of old) if (this.repositoriesByRoot.get(root) !== repository) repository.dispose();
  }

  folderOf(file: string): string | undefined {
    return [...this.settingsByFolder.keys()]
      .filter((folder) => isInside(folder, file))
      .sort()
      .at(-1);
  }

  settingsOf(file: string): EditorSettings {
    return this.settingsByFolder.get(this.folderOf(file) ?? '') ?? this.fallback;
  }

  /** The repository of a file outside the workspace is never walked. */
  repositoryOf(file: string): Repository {
    const folder = this.folderOf(file);
    const root = gitRootOf(this.host.disk, dirname(file)) ?? folder ?? dirname(file);
    const repository =
      this.repositoriesByRoot.get(root) ?? this.newRepository(root, folder && isInside(folder, root) ? [root] : []);
    this.repositoriesByRoot.set(root, repository);
    return repository;
  }

  contextFor(file: string): Context {
    const { inventory, baseline, root } = this.repositoryOf(file);
    const folder = this.folderOf(file) ?? root;
    const { shared, values } = this.settingsOf(file);
    return {
      ...this.caches,
      host: this.host,
      files: this.files,
      helmCacheFolder: this.host.helmCacheFolder,
      workingFolder: folder,
      inventory,
      baseline,
      unsaved: this.openFiles,
      flags: {},
      editorSettings: { settings: shared, folder },
      pause: this.pause,
      chosenValues(chart) {
        const chosen = Object.entries(values).find(([path]) => resolve(folder, path) === chart)?.[1];
        return chosen && { valuesFiles: chosen.map((path) => resolve(folder, path)), set: [] };
      },
    };
  }

  private newRepository(root: string, folders: readonly string[]): Repository {
    return new Repository(this.host, this.caches.documents, root, folders);
  }
}
