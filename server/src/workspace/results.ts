import { noReads, type Reads } from '../base/reads';

/** Says which results a change makes stale. */
export interface Invalidation {
  affects(reads: Reads): boolean;
  /** If set, it affects only those that read one of these files. */
  readonly editedOnly?: ReadonlySet<string>;
}

export const EVERYTHING: Invalidation = { affects: () => true };

export interface Stored<Value> {
  readonly value: Value;
  readonly reads: Reads;
  isStale: boolean;
}

/** Values that are worked out from files. One is stale when a path that it read changes, and by nothing else. */
export class Results<Value> {
  private readonly stored = new Map<string, Stored<Value> & { readonly order: number }>();
  /** For each running computation, what has changed since it began. */
  private readonly running = new Map<Invalidation[], string>();
  private started = 0;
  /** By file, the ids that have read it at some time. It is filled only once something is edited. */
  private readonly readers = new Map<string, Set<string>>();
  private readonly unindexed = new Set<string>();

  /** A stale one too. */
  latest(id: string): Stored<Value> | undefined {
    return this.stored.get(id);
  }

  fresh(id: string): Value | undefined {
    const stored = this.stored.get(id);
    return stored && !stored.isStale ? stored.value : undefined;
  }

  set(id: string, value: Value, reads: Reads): void {
    this.stored.set(id, { value, reads, isStale: false, order: this.started++ });
    this.unindexed.add(id);
  }

  /** Stores nothing, and gives undefined, where a change overtakes the work. `isOutdated` lets that end early. */
  async compute(
    id: string,
    work: (reads: Reads, isOutdated: () => boolean) => Promise<Value>,
  ): Promise<Value | undefined> {
    const [reads, order] = [noReads(), this.started++];
    const changes: Invalidation[] = [];
    const isOutdated = (): boolean =>
      changes.some((change) => change.affects(reads)) || (this.stored.get(id)?.order ?? -1) > order;
    this.running.set(changes, id);
    try {
      const value = await work(reads, isOutdated);
      if (isOutdated()) return undefined;
      this.stored.set(id, { value, reads, isStale: false, order });
      this.unindexed.add(id);
      return value;
    } finally {
      this.running.delete(changes);
    }
  }

  /** Gives the ids that it affects. */
  invalidate(change: Invalidation): string[] {
    for (const changes of this.running.keys()) changes.push(change);
    const ids: string[] = [];
    for (const id of change.editedOnly ? this.listReaders(change.editedOnly) : this.stored.keys()) {
      const stored = this.stored.get(id);
      if (!stored || !change.affects(stored.reads)) continue;
      stored.isStale = true;
      ids.push(id);
    }
    return ids;
  }

  /** Makes some stale whatever they read, those that are still being worked out too. */
  discard(isDue: (id: string) => boolean): void {
    for (const [changes, id] of this.running) if (isDue(id)) changes.push(EVERYTHING);
    for (const [id, stored] of this.stored) stored.isStale ||= isDue(id);
  }

  /** Gives the ids that it drops. */
  retain(isWanted: (id: string) => boolean): string[] {
    const dropped = [...this.stored.keys()].filter((id) => !isWanted(id));
    for (const id of dropped) {
      for (const file of this.stored.get(id)?.reads.contents ?? []) this.readers.get(file)?.delete(id);
      this.stored.delete(id);
    }
    return dropped;
  }

  get size(): number {
    return this.stored.size;
  }

  private listReaders(files: ReadonlySet<string>): Set<string> {
    for (const id of this.unindexed) {
      for (const file of this.stored.get(id)?.reads.contents ?? []) {
        this.readers.set(file, (this.readers.get(file) ?? new Set<string>()).add(id));
      }
    }
    this.unindexed.clear();
    return new Set([...files].flatMap((file) => [...(this.readers.get(file) ?? [])]));
  }
}
