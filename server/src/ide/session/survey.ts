import type { Views } from './views';

interface SurveyScheduler {
  baselineMoved(): void;
  changedOnDisk(paths: readonly string[]): void;
  giveWay(): Promise<void>;
}

/** Walks the disk and asks git, in the background. */
export class Survey {
  /** Whether the editor reports changes on disk. */
  isWatched = false;
  readonly due = new Set<'walk' | 'baselines'>();
  private isRunning = false;

  constructor(
    private readonly views: Views,
    private readonly scheduler: SurveyScheduler,
  ) {}

  get isDone(): boolean {
    return this.due.size === 0 && !this.isRunning;
  }

  /** Does one of the things that are due. */
  async step(): Promise<void> {
    this.isRunning = true;
    try {
      if (this.due.delete('walk')) await this.walk();
      else if (this.due.delete('baselines')) await this.refreshBaselines();
    } finally {
      this.isRunning = false;
    }
  }

  private async walk(): Promise<void> {
    const repositories = new Set(this.views.repositories);
    for (const repository of repositories) {
      // A folder may hold other repositories, each with a worklist and baselines of its own.
      for (const file of await repository.walk(this.scheduler.giveWay)) repositories.add(this.views.repositoryOf(file));
    }
    this.due.add('baselines');
  }

  private async refreshBaselines(): Promise<void> {
    const { views, scheduler } = this;
    for (const repository of views.repositories) {
      const { baseline } = views.settingsOf(repository.folder ?? repository.root);
      const ignored = repository.baselines[0]?.ignored.paths ?? [];
      const hasMoved = await repository.refreshBaselines(baseline, scheduler.baselineMoved);
      // `git add --force` has a file checked, though nothing changes on disk.
      const isAdded = (path: string): boolean => repository.baselines[0]?.ignored.contains(path) === false;
      if (ignored.some(isAdded)) this.due.add('walk');
      // Where nobody reports changes on disk, a checkout is at least seen this way.
      if (hasMoved && !this.isWatched) scheduler.changedOnDisk([repository.root]);
    }
  }
}
