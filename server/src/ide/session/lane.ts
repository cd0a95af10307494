import { setImmediate } from 'node:timers/promises';
import { passMessages } from './pace';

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
  private isWoken = false;

  constructor(private readonly work: LaneWork) {}

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  wake(): void {
    this.isWoken = true;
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
    try {
      for (;;) {
        // Each edit wakes the lane. Those that have already arrived come first, so a burst is checked once.
        while (this.isWoken) {
          this.isWoken = false;
          await passMessages();
        }
        const next = this.work.next();
        if (!next) break;
        await (this.step = next().catch(this.work.failed));
      }
    } finally {
      this.running = undefined;
    }
    this.work.finished();
  }
}
