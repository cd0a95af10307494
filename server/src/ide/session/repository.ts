import { isDeepStrictEqual } from 'node:util';
import type { DocumentCache } from '../../syntax/yaml/documents';
import { splitDocuments } from '../../syntax/yaml/split';
import type { Files } from '../../base/files';
import type { Host } from '../../base/host';
import { isInside } from '../../base/paths';
import { UsageError } from '../../base/problem';
import type { Baseline } from '../../check/baseline';
import { bearsOnOthers, factsOf, type Facts } from '../../workspace/scan';
import { Inventory } from '../../workspace/inventory';
import { gitRootOf, loadBaseline } from '../../workspace/git';

/** What the editor knows of one repository: its files, its inventory and its baseline. */
export class Repository {
  inventory: Inventory;
  baseline: Baseline | undefined;
  /** Why there is no baseline, where the user would expect one. */
  baselineFault: string | undefined;
  private facts = new Map<string, Facts>();
  /** For each file that has been edited since the scan, the text of its CRDs. */
  private readonly crdTexts = new Map<string, readonly string[]>();
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly host: Host,
    private readonly documents: DocumentCache,
    readonly root: string,
    /** The workspace folders inside it. With none, it is never walked. */
    readonly folders: readonly string[],
  ) {
    this.inventory = this.newInventory();
  }

  /** The YAML and JSON files of its workspace folders, as last scanned. */
  get workspaceFiles(): string[] {
    return [...this.facts.keys()].filter((file) => this.folders.some((folder) => isInside(folder, file)));
  }

  knows(file: string): boolean {
    return this.facts.has(file);
  }

  /** Whether a path that was made, changed or deleted calls for a new scan. A build's output does not. */
  mayBeChangedBy(path: string): boolean {
    const kind = this.host.disk.kind(path);
    if (kind === 'folder' || /(\.(k?ya?ml|json|gitignore)|\/Kustomization)$/.test(path)) return true;
    return kind === undefined && [...this.facts.keys()].some((file) => isInside(path, file));
  }

  /** Walks it. True if that changed anything which bears on other files. */
  async scan(files: () => Files, pause: () => Promise<void>): Promise<boolean> {
    const found = new Set(this.folders.length > 0 ? await this.host.walk(this.root) : []);
    for (const folder of this.folders) {
      const isIgnored = ![...found].some((file) => isInside(folder, file));
      if (isIgnored && folder !== this.root) for (const file of await this.host.walk(folder)) found.add(file);
    }
    const facts = new Map<string, Facts>();
    for (const file of found) {
      await pause();
      if (files().kind(file) === 'file') facts.set(file, factsOf(this.documents, files(), file));
    }
    const bearing = (all: Map<string, Facts>): [string, Facts][] => [...all].filter(([, each]) => bearsOnOthers(each));
    const isChanged = !isDeepStrictEqual(bearing(this.facts), bearing(facts));
    this.facts = facts;
    this.crdTexts.clear();
    if (isChanged) this.inventory = this.newInventory();
    return isChanged;
  }

  /** Reads one known file again. True if that changed anything which bears on other files. */
  refresh(files: Files, file: string): boolean {
    const known = this.facts.get(file);
    if (!known) return false;
    const facts = factsOf(this.documents, files, file);
    // An installer's file holds CRDs beside workloads, and an edit to those says nothing about other files.
    const crds = facts.hasCrds ? crdTextsIn(files.text(file) ?? '') : [];
    const hasSameCrds = isDeepStrictEqual(this.crdTexts.get(file) ?? [], crds);
    this.crdTexts.set(file, crds);
    if (isDeepStrictEqual(known, facts) && hasSameCrds) return false;
    this.facts.set(file, facts);
    this.inventory = this.newInventory();
    return true;
  }

  /** Reads the baseline again, and gives the files for which it may now differ. */
  async refreshBaseline(ref: string | undefined, onGitChange: () => void): Promise<string[]> {
    const old = this.baseline;
    let fresh: Baseline | undefined;
    this.baselineFault = undefined;
    if (ref && gitRootOf(this.host.disk, this.root) === this.root) {
      await this.watchGit(onGitChange);
      try {
        fresh = await loadBaseline(this.host, this.root, ref);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.baselineFault = error.message;
      }
    }
    const [was, is] = [[...(old?.former.keys() ?? [])], [...(fresh?.former.keys() ?? [])]];
    if (old?.commit === fresh?.commit && isDeepStrictEqual(was, is)) return [];
    this.baseline = fresh;
    return [this.root, ...was, ...is];
  }

  dispose(): void {
    this.stopWatching?.();
  }

  /** Every commit, checkout and fetch writes a file directly in git's own folder. */
  private async watchGit(onChange: () => void): Promise<void> {
    if (this.stopWatching) return;
    const result = await this.host.run('git', ['rev-parse', '--absolute-git-dir'], this.root);
    if (result?.status === 0)
      this.stopWatching ??= this.host.watch(Buffer.from(result.stdout).toString().trim(), onChange);
  }

  private newInventory(): Inventory {
    const roots = { root: this.root, bases: [...new Set([this.root, ...this.folders])] };
    return new Inventory(this.documents, roots, new Map(this.facts));
  }
}

function crdTextsIn(stream: string): string[] {
  return splitDocuments(stream).flatMap(({ text }) => (text.includes('CustomResourceDefinition') ? text : []));
}
