import { LRUCache } from 'lru-cache';
import { UnreadableFile, type Files } from '../base/files';
import { noReads, type Reads } from '../base/reads';
import { recording, type Context, type RepositoryIndex } from './context';

interface Remembered<Value> {
  readonly value: Value;
  readonly version: number;
  readonly reads: Reads;
  readonly answers: readonly unknown[];
}

const KEPT_RESULTS = 64;

/** For work that many deployments share. A result is used again while all that it read is the same, and counts as read. */
export class SharedWork<Value> {
  private readonly results = new WeakMap<RepositoryIndex, LRUCache<string, Remembered<Value>>>();

  async get(context: Context, key: string, work: (context: Context) => Promise<Value>): Promise<Value> {
    const { inventory } = context;
    const files = context.unrecordedFiles ?? context.files;
    const results = this.results.get(inventory) ?? new LRUCache<string, Remembered<Value>>({ max: KEPT_RESULTS });
    this.results.set(inventory, results);
    let known = results.get(key);
    const isSame = (answer: unknown, index: number): boolean => answer === known?.answers[index];
    if (known?.version !== inventory.version || !listAnswers(files, known.reads).every(isSame)) {
      const [reads, { version }] = [noReads(), inventory];
      const value = await work(recording({ ...context, files }, reads));
      results.set(key, (known = { value, version, reads, answers: listAnswers(files, reads) }));
    }
    for (const name of ['contents', 'probes', 'listings'] as const) {
      for (const path of known.reads[name]) context.reads?.[name].add(path);
    }
    return known.value;
  }
}

function listAnswers(files: Files, { contents, probes, listings }: Reads): unknown[] {
  const read = (file: string): string | undefined => {
    try {
      return files.kind(file) && files.text(file);
    } catch (error) {
      if (error instanceof UnreadableFile) return error.reason;
      throw error;
    }
  };
  return [
    ...Array.from(contents, read),
    ...Array.from(probes, (path) => files.kind(path)),
    ...Array.from(listings, (folder) => files.list(folder).join('/')),
  ];
}
