import type { ResultStore } from '../../base/host';
import { CACHE_LIMITS } from '../../base/limits';
import { noReads, READ_KINDS, ReadKey, type Reads } from '../../base/reads';
import type { Answer, Answers } from './answers';

interface Entry {
  /** The digest of all else that it depends on. */
  readonly key: string;
  readonly answers: readonly Answer[];
  /** As JSON, since a run that checks one file needs few of them. */
  readonly value: Buffer;
}

/** The first line of the file. The values of the entries follow it. Results share most of their answers. */
interface Header {
  readonly answers: readonly Answer[];
  readonly entries: readonly (readonly [id: string, key: string, answers: readonly number[], bytes: number])[];
}

/** A URL may have been tried as a path, with its login or its query. */
const URL_WITH_SECRET = /\w\w:\/.*[@?]/;

/** Values from earlier runs. One holds for as long as all that it read gives the same answers. */
export class Entries {
  private readonly entries = new Map<string, Entry>();
  private readonly used = new Set<string>();
  private readonly confirmed = new Set<Answer>();
  private isChanged = false;

  constructor(
    private readonly store: ResultStore,
    private readonly name: string,
    private readonly answers: Answers,
  ) {
    const content = store.read(name);
    if (!content) return;
    let offset = content.indexOf('\n') + 1;
    const header = JSON.parse(content.toString('utf8', 0, offset)) as Header;
    for (const [id, key, indexes, bytes] of header.entries) {
      const value = content.subarray(offset, (offset += bytes));
      this.entries.set(id, { key, answers: indexes.map((each) => header.answers[each]!), value });
    }
  }

  find<Value>(id: string, key: string): { value: Value; reads: Reads } | undefined {
    const entry = this.entries.get(id);
    if (entry?.key !== key || !entry.answers.every((answer) => this.holds(answer))) return undefined;
    this.used.add(id);
    const reads = noReads();
    for (const [kind, path] of entry.answers) reads[kind].add(path);
    return { value: JSON.parse(entry.value.toString()) as Value, reads };
  }

  keep(id: string, key: string, value: unknown, reads: Reads): void {
    if (reads.contents.has(ReadKey.unrepeatable)) return;
    const answers = READ_KINDS.flatMap((kind) => Array.from(reads[kind], (path) => this.answers.find(kind, path)));
    if (answers.some(([, path]) => URL_WITH_SECRET.test(path))) return;
    this.entries.set(id, { key, answers, value: Buffer.from(JSON.stringify(value)) });
    this.used.add(id);
    this.isChanged = true;
  }

  forgetAnswers(): void {
    this.answers.forget();
    this.confirmed.clear();
  }

  /** After a run over the whole repository, what it did not use is of no more use. */
  save(run: 'whole' | 'part'): void {
    if (!this.isChanged) return;
    const length = [...this.entries.values()].reduce((sum, { value }) => sum + value.length, 0);
    const keepsOthers = run === 'part' && length < CACHE_LIMITS.fileBytes / 4;
    const kept = [...this.entries].filter(([id]) => keepsOthers || this.used.has(id));
    const [indexes, answers] = [new Map<Answer, number>(), new Array<Answer>()];
    const indexOf = (answer: Answer): number => {
      let index = indexes.get(answer);
      if (index === undefined) {
        // An earlier run's answer that still holds is written once, with this run's.
        const same = this.confirmed.has(answer) ? this.answers.find(answer[0], answer[1]) : answer;
        index = indexes.get(same) ?? answers.push(same) - 1;
        indexes.set(answer, index).set(same, index);
      }
      return index;
    };
    const entries = kept.map(([id, entry]) => [id, entry.key, entry.answers.map(indexOf), entry.value.length] as const);
    const header: Header = { answers, entries };
    this.store.write(this.name, [Buffer.from(`${JSON.stringify(header)}\n`), ...kept.map(([, { value }]) => value)]);
  }

  private holds(answer: Answer): boolean {
    if (this.confirmed.has(answer)) return true;
    const [kind, path, digest] = answer;
    const holds = this.answers.find(kind, path)[2] === digest;
    if (holds) this.confirmed.add(answer);
    return holds;
  }
}
