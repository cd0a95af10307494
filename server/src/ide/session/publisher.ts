import type { Finding } from '../../check/finding';

interface FindingSource {
  findingsIn(file: string): readonly Finding[];
  merge(file: string, findings: readonly Finding[]): Finding[];
  send(file: string, findings: readonly Finding[]): void;
}

/** Sends each file's findings when they change, and once for each new version of an open file. */
export class Publisher {
  private readonly sent = new Map<string, { found: readonly Finding[]; merged: readonly Finding[] }>();
  private readonly owed = new Set<string>();
  private readonly suspected = new Set<string>();

  constructor(private readonly source: FindingSource) {}

  sentFor(file: string): readonly Finding[] {
    return this.sent.get(file)?.merged ?? [];
  }

  /** Whether what was last sent of a file may be out of date. */
  owes(file: string): boolean {
    return this.owed.has(file) || this.suspected.has(file);
  }

  /** Asks that a file be sent once it is due, changed or not. */
  owe(file: string): void {
    this.owed.add(file);
  }

  /** Says that a file's findings may have changed. No other file is looked at. */
  suspect(file: string): void {
    this.suspected.add(file);
  }

  /** `held` are the files that a running check will speak of again, so that sending them now would flicker. */
  flush(held: ReadonlySet<string>, isDue: (file: string) => boolean): void {
    for (const file of new Set([...this.suspected, ...this.owed])) {
      if (held.has(file)) continue;
      this.suspected.delete(file);
      const [now, before] = [this.source.findingsIn(file), this.sent.get(file)?.found ?? []];
      const isSame = now.length === before.length && now.every((finding, index) => finding === before[index]);
      const isOwedNow = this.owed.has(file) && isDue(file);
      if (isSame && !isOwedNow) continue;
      if (isOwedNow) this.owed.delete(file);
      if (now.length > 0) this.sent.set(file, { found: now, merged: this.source.merge(file, now) });
      else this.sent.delete(file);
      this.source.send(file, this.sentFor(file));
    }
  }
}
