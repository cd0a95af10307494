import type { ResultStore } from '../../base/host';
import { ReadKey, type Reads } from '../../base/reads';
import type { Context } from '../../deployment/context';
import type { Inventory } from '../inventory';
import { digestOf, type KnownFiles } from './known-files';

/** One thing that a result has read, and a digest of what it got. */
export type Answer = readonly [kind: keyof Reads, path: string, digest: string];

/** What each read gets in this run. */
export class Answers {
  private readonly known = {
    contents: new Map<string, Answer>(),
    probes: new Map<string, Answer>(),
    listings: new Map<string, Answer>(),
  };

  constructor(
    private readonly context: Omit<Context, 'inventory'>,
    private readonly inventory: Inventory,
    private readonly knownFiles: KnownFiles,
    private readonly store: ResultStore,
  ) {}

  /** The same object each time. */
  find(kind: keyof Reads, path: string): Answer {
    let answer = this.known[kind].get(path);
    if (!answer) this.known[kind].set(path, (answer = [kind, path, this.workOut(kind, path)]));
    return answer;
  }

  forget(): void {
    for (const answers of Object.values(this.known)) answers.clear();
  }

  private workOut(kind: keyof Reads, path: string): string {
    const { files, root, neverExcluded } = this.context;
    if (path.startsWith(ReadKey.exemption)) return String(neverExcluded?.has(path.slice(ReadKey.exemption.length)));
    if (path.startsWith(ReadKey.kustomize)) {
      const source = { root, folder: path.slice(ReadKey.kustomize.length) };
      return digestOf(['kustomize', 'kubectl'].map((program) => this.store.identify(program, source)).join());
    }
    const lookedUp = this.inventory.answerTo(path);
    if (lookedUp) return digestOf(JSON.stringify(lookedUp));
    const entry = files.kind(path) ?? '';
    const real = files.realPath(path);
    const place = real === path ? entry : `${entry} ${real}`;
    if (kind === 'contents' && entry === 'file') return `${place} ${this.knownFiles.digest(path)}`;
    return kind === 'listings' && entry === 'folder' ? `${place} ${digestOf(files.list(path).join('/'))}` : place;
  }
}
