import { groupBy } from '../../text/group';
import type { Finding } from '../finding';

/** Sends each file's findings when they change, and once for each new version of an open file. */
export class Publisher {
  private readonly sent = new Map<string, { found: readonly Finding[]; merged: readonly Finding[] }>();
  private readonly owed = new Set<string>();

  constructor(
    private readonly merge: (file: string, findings: readonly Finding[]) => Finding[],
    private readonly send: (file: string, findings: readonly Finding[]) => void,
  ) {}

  sentFor(file: string): readonly Finding[] {
    return this.sent.get(file)?.merged ?? [];
  }

  owes(file: string): boolean {
    return this.owed.has(file);
  }

  /** Asks that a file be sent once it is due, changed or not. */
  owe(file: string): void {
    this.owed.add(file);
  }

  /** `held` are the files that a running check will speak of again, so that sending them now would flicker. */
  flush(findings: readonly Finding[], held: ReadonlySet<string>, isDue: (file: string) => boolean): void {
    const byFile = groupBy(findings, ({ at }) => at.file);
    for (const file of new Set([...byFile.keys(), ...this.sent.keys(), ...this.owed])) {
      const [now, before] = [byFile.get(file) ?? [], this.sent.get(file)?.found ?? []];
      const isSame = now.length === before.length && now.every((finding, index) => finding === before[index]);
      const isOwedNow = this.owed.has(file) && isDue(file);
      if (held.has(file) || (isSame && !isOwedNow)) continue;
      if (isOwedNow) this.owed.delete(file);
      if (now.length > 0) this.sent.set(file, { found: now, merged: this.merge(file, now) });
      else this.sent.delete(file);
      this.send(file, this.sentFor(file));
    }
  }
}
