import { groupBy } from '../../base/group';
import { BadSettings, settingsFilesAbove } from '../../settings/file';
import { searchTargetsOf, targetsOf, type Target } from '../../workspace/targets';
import type { Finding } from '../../check/finding';
import { badSettingsFinding, type Wanted } from './checks';
import type { Views } from './views';

interface Discovered {
  readonly wanted: readonly Wanted[];
  readonly targetsByFirstFile: ReadonlyMap<string, readonly Target[]>;
  readonly faults: readonly Finding[];
}

/** The targets of some groups of files. Each group shares a repository and a workspace folder. */
export async function discover(
  views: Views,
  groups: readonly (readonly string[])[],
  pause: () => Promise<void>,
): Promise<Discovered> {
  const wanted: Wanted[] = [];
  const targetsByFirstFile = new Map<string, readonly Target[]>();
  const faults: Finding[] = [];
  for (const files of groups) {
    const [first = ''] = files;
    const context = { ...views.contextFor(first), pause };
    let usable = files;
    for (;;) {
      try {
        const rendered = await targetsOf(context, usable);
        const targets = [...rendered, ...searchTargetsOf(context, rendered)];
        targetsByFirstFile.set(first, targets);
        for (const target of targets) {
          await pause();
          wanted.push({ target, root: views.repositoryOf(target.file).root });
        }
        break;
      } catch (error) {
        if (!(error instanceof BadSettings)) throw error;
        faults.push(badSettingsFinding(context, error.at, error.message));
        const rest = usable.filter((file) => settingsFilesAbove(context.files, file)[0] !== error.at.file);
        if (rest.length === usable.length) break;
        usable = rest;
      }
    }
  }
  return { wanted, targetsByFirstFile, faults };
}

/** The files of each workspace folder that is to be checked whole. */
export function workspaceGroups(views: Views): string[][] {
  return views.repositories.flatMap((repository) => {
    const files = repository.workspaceFiles.filter((file) => views.settingsOf(file).scope === 'workspace');
    return [...groupBy(files, (file) => views.folderOf(file)).values()];
  });
}
