import { LRUCache } from 'lru-cache';
import { UnreadableFile, type Files } from '../base/files';
import { addReads, noReads, type Reads } from '../base/reads';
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
    const known = this.find(context, key);
    if (known) return use(context, known);
    const { inner, keep } = this.begin(context, key);
    return keep(await work(inner));
  }

  getSync(context: Context, key: string, work: (context: Context) => Value): Value {
    const known = this.find(context, key);
    if (known) return use(context, known);
    const { inner, keep } = this.begin(context, key);
    return keep(work(inner));
  }

  private find({ inventory, files, unrecordedFiles = files }: Context, key: string): Remembered<Value> | undefined {
    const known = this.results.get(inventory)?.get(key);
    if (known?.version !== inventory.version) return undefined;
    const isSame = (answer: unknown, index: number): boolean => answer === known.answers[index];
    return listAnswers(unrecordedFiles, known.reads).every(isSame) ? known : undefined;
  }

  private begin(context: Context, key: string): { inner: Context; keep(value: Value): Value } {
    const { inventory } = context;
    const files = context.unrecordedFiles ?? context.files;
    const results = this.results.get(inventory) ?? new LRUCache<string, Remembered<Value>>({ max: KEPT_RESULTS });
    this.results.set(inventory, results);
    const [reads, { version }] = [noReads(), inventory];
    return {
      inner: recording({ ...context, files }, reads),
      keep(value) {
        const known = { value, version, reads, answers: listAnswers(files, reads) };
        results.set(key, known);
        return use(context, known);
      },
    };
  }
}

function use<Value>(context: Context, { reads, value }: Remembered<Value>): Value {
  addReads(context.reads, reads);
  return value;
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
