import { setImmediate } from 'node:timers/promises';

export type LaneStep = () => Promise<void>;

interface LaneWork {
  /** Undefined when nothing is left to do. */
  next(): LaneStep | undefined;
  finished(): void;
  failed(error: unknown): void;
}

/** Runs steps one after another, for as long as there are any. */
export class Lane {
  private running: Promise<void> | undefined;
  private step: Promise<void> = Promise.resolve();

  constructor(private readonly work: LaneWork) {}

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  wake(): void {
    this.running ??= this.drain().catch(this.work.failed);
  }

  async idle(): Promise<void> {
    while (this.running) await this.running;
  }

  /** Resolves after the first step that makes a condition true, or when there is no more to do. */
  async until(isMet: () => boolean): Promise<void> {
    while (this.running && !isMet()) await this.step.then(() => setImmediate());
  }

  private async drain(): Promise<void> {
    // Messages that have already arrived come first, so a burst of edits is checked once.
    await setImmediate();
    try {
      for (let next = this.work.next(); next; next = this.work.next()) {
        await (this.step = next().catch(this.work.failed));
      }
    } finally {
      this.running = undefined;
    }
    this.work.finished();
  }
}
