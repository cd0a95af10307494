import { dirname, resolve } from 'pathe';
import { EditedFiles } from '../../base/edited-files';
import type { Files } from '../../base/files';
import type { Host } from '../../base/host';
import { isInside } from '../../base/paths';
import { createCaches, textOf, type Caches } from '../../deployment/context';
import { readEditorSettings, type EditorSettings, type NetworkSettings } from '../../settings/editor';
import { splitDocuments } from '../../syntax/yaml/split';
import { findGitRoot } from '../../workspace/git';
import { createPace } from './pace';
import { Repository } from './repository';

export interface EditorConfiguration {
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
  private readonly buffers = new Map<string, { text: string; repository: Repository }>();
  private snapshot: Files | undefined;
  private settingsByFolder = new Map<string, EditorSettings>();
  private fallback = readEditorSettings({});
  private repositoriesByKey = new Map<string, Repository>();
  private passing: { readonly caches: Caches; readonly expiry: NodeJS.Timeout } | undefined;

  constructor(readonly host: Host) {
    this.caches = createCaches(host);
  }

  get files(): Files {
    return (this.snapshot ??= new EditedFiles(
      this.host.disk,
      [...this.buffers].map(([file, { text }]) => [file, text]),
    ));
  }

  get openFiles(): string[] {
    return [...this.buffers.keys()];
  }

  /** The open files whose text is not what a deploy command would read. */
  get unsavedFiles(): string[] {
    const { disk } = this.host;
    const isSaved = (file: string, text: string): boolean => textOf({ ...this.caches, files: disk }, file) === text;
    return [...this.buffers].flatMap(([file, { text }]) => (isSaved(file, text) ? [] : file));
  }

  get repositories(): Repository[] {
    return [...this.repositoriesByKey.values()];
  }

  get workspaceFolders(): string[] {
    return [...this.settingsByFolder.keys()];
  }

  /** Never those of a folder, which its repository could set. */
  get networkSettings(): NetworkSettings {
    return this.fallback;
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
    const former = this.buffers.get(file)?.text;
    if (former !== undefined && text !== undefined && former !== text) {
      this.caches.documents.forgetReplaced(splitDocuments(former), splitDocuments(text));
      this.caches.helm.forget(former);
    }
    if (text === undefined) this.buffers.delete(file);
    else this.buffers.set(file, { text, repository: this.repositoryOf(file) });
    this.snapshot = undefined;
  }

  configure({ folders, fallback }: EditorConfiguration): void {
    this.settingsByFolder = new Map([...folders].map(([folder, sent]) => [folder, readEditorSettings(sent)]));
    this.fallback = readEditorSettings(fallback);
    const old = this.repositoriesByKey;
    this.repositoriesByKey = new Map();
    for (const folder of folders.keys()) this.findRepository(folder, old);
    for (const [file, buffer] of this.buffers) buffer.repository = this.findRepository(dirname(file), old);
    for (const [key, repository] of old) if (!this.repositoriesByKey.has(key)) repository.dispose();
  }

  folderOf(path: string): string | undefined {
    return [...this.settingsByFolder.keys()]
      .filter((folder) => isInside(folder, path))
      .sort()
      .at(-1);
  }

  settingsOf(path: string): EditorSettings {
    return this.settingsByFolder.get(this.folderOf(path) ?? '') ?? this.fallback;
  }

  repositoryOf(file: string): Repository {
    return this.buffers.get(file)?.repository ?? this.findRepository(dirname(file));
  }

  /** The repository of a file outside the workspace is never walked. */
  private findRepository(path: string, reusable?: ReadonlyMap<string, Repository>): Repository {
    const folder = this.folderOf(path);
    const root = findGitRoot(this.host.disk, path, folder) ?? folder ?? path;
    const key = `${root}\0${folder}`;
    const repository = this.repositoriesByKey.get(key) ?? reusable?.get(key) ?? this.createRepository(root, folder);
    this.repositoriesByKey.set(key, repository);
    return repository;
  }

  private createRepository(root: string, workspaceFolder: string | undefined): Repository {
    const folder = workspaceFolder ?? root;
    const settings = (): EditorSettings => this.settingsByFolder.get(workspaceFolder ?? '') ?? this.fallback;
    const walked = workspaceFolder !== undefined && isInside(workspaceFolder, root) ? root : workspaceFolder;
    const repository: Repository = new Repository(this.host, root, walked, {
      openFiles: () => [...this.buffers].flatMap(([file, buffer]) => (buffer.repository === repository ? file : [])),
      isCheckedWhole: () => settings().scope === 'workspace',
      context: () => ({
        ...this.caches,
        files: this.files,
        root,
        bases: [...new Set([root, walked ?? root])],
        helmFolders: this.host.helmFolders,
        cacheFolder: this.host.cacheFolder,
        workingFolder: folder,
        flags: {},
        editorSettings: { settings: settings().shared, folder },
        pause: this.pause,
        pickedValues(chart) {
          const picked = Object.entries(settings().values).find(([path]) => resolve(folder, path) === chart)?.[1];
          return picked?.map((path) => resolve(folder, path));
        },
      }),
    });
    return repository;
  }
}
