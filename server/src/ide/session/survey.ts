import type { Files } from '../../base/files';
import { isAffected } from '../../check/baseline';
import type { Checks } from './checks';
import type { Views } from './views';

interface Scheduler {
  /** With no argument, it only starts the checks that have gone stale. */
  schedule(...work: readonly ('open' | 'baseline')[]): void;
  changedOnDisk(paths: readonly string[]): void;
  giveWay(): Promise<void>;
}

/** Looks at the disk and at git in the background, and marks the checks that what it finds makes stale. */
export class Survey {
  /** Whether the editor reports changes on disk. */
  isWatched = false;
  isScanning = false;

  constructor(
    private readonly views: Views,
    private readonly checks: Checks,
    private readonly scheduler: Scheduler,
  ) {}

  async refreshBaselines(): Promise<void> {
    const { views, checks, scheduler } = this;
    for (const repository of views.repositories) {
      const ref = views.settingsOf(repository.folders[0] ?? repository.root).baseline;
      const commit = repository.baseline?.commit;
      const changed = await repository.refreshBaseline(ref, () => scheduler.schedule('baseline'));
      // Where nobody reports changes on disk, a checkout is at least seen this way.
      if (!this.isWatched && commit && commit !== repository.baseline?.commit)
        scheduler.changedOnDisk([repository.root]);
      if (changed.length === 0) continue;
      checks.invalidate(
        ({ root, isOpen, reads }) => root === repository.root && (isOpen || isAffected(reads, changed)),
      );
      scheduler.schedule();
    }
  }

  async scan(): Promise<void> {
    const { views, checks, scheduler } = this;
    const files = (): Files => views.files;
    this.isScanning = true;
    try {
      const repositories = new Set(views.repositories);
      for (const repository of repositories) {
        if (await repository.scan(files, scheduler.giveWay)) {
          checks.invalidate(({ root }) => root === repository.root);
          scheduler.schedule('open');
        }
        // A folder may hold other repositories, each with an inventory and a baseline of its own.
        for (const file of repository.workspaceFiles) {
          await scheduler.giveWay();
          repositories.add(views.repositoryOf(file));
        }
        if (!repository.baseline) scheduler.schedule('baseline');
      }
    } finally {
      this.isScanning = false;
    }
  }
}
