import { groupBy } from '../base/group';
import type { PathSet } from '../base/paths';
import { isSilenced } from '../check/result';
import type { Fetcher } from '../remote/fetch/fetcher';
import { isPinned, sourceKey, type RemoteSource, type RemoteUse } from '../remote/source';
import type { Workspace } from './report';
import type { OnProgress, Worklist } from './worklist';

/** A remote source, as all that use it need it. */
export interface NeededSource extends RemoteUse {
  /** Set where each of its users is accepted as not checked. */
  readonly isOptional: boolean;
}

export type Download = Pick<NeededSource, 'source' | 'isOptional'> &
  ({ readonly version: string; readonly isNew: boolean } | { readonly failure: string });

export interface DownloadListener {
  /** `total` grows as what was downloaded names more. */
  started(source: RemoteSource, done: number, total: number): void;
  finished(download: Download): void;
}

export interface DownloadReport {
  readonly downloads: readonly Download[];
  /** How many pinned sources were here already, and so caused no request. */
  readonly cached: number;
}

const AT_ONCE = 6;

/** A source can name others without end. */
const MOST_ROUNDS = 20;

/** Brings all that some paths need, and what that names in turn. A range is resolved again, once. */
export async function downloadNeeded(
  workspaces: readonly Workspace[],
  fetcher: Fetcher,
  listener: DownloadListener,
  onProgress?: OnProgress,
): Promise<DownloadReport> {
  const downloads = new Map<string, Download>();
  for (let round = 0; ; round++) {
    for (const { worklist, scope } of workspaces) {
      await worklist.checkAll(scope, ({ task }) => task === 'check', onProgress);
    }
    const untried = listNeededSources(workspaces).filter(({ source }) => !downloads.has(sourceKey(source)));
    const due = untried.filter(({ source, path }) => path === undefined || !isPinned(source));
    const isTooDeep = round === MOST_ROUNDS;
    const failure = `It lies past the limit of ${MOST_ROUNDS} sources that name each other in turn.`;
    const before = downloads.size;
    const done = await downloadEach(isTooDeep ? { fetch: async () => ({ failure }) } : fetcher, due, {
      started: (source, count, total) => listener.started(source, before + count, before + total),
      finished: listener.finished,
    });
    for (const download of done) downloads.set(sourceKey(download.source), download);
    const changed = done.flatMap((download) => ('isNew' in download && download.isNew ? download.source : []));
    if (changed.length === 0) return { downloads: [...downloads.values()], cached: untried.length - due.length };
    for (const { worklist } of workspaces) worklist.downloaded(changed);
  }
}

/** What the results so far have asked for, now and at each baseline. */
export function listNeededSources(workspaces: readonly Workspace[]): NeededSource[] {
  const uses = workspaces.flatMap(({ worklist, scope }) => listUses(worklist, scope));
  return [...groupBy(uses, ({ source }) => sourceKey(source)).values()].map((group) => ({
    ...group[0],
    isOptional: group.every(({ isOptional }) => isOptional),
  }));
}

/** Goes on past a source that fails. Rejects only where the fetcher is aborted. */
export async function downloadEach(
  fetcher: Fetcher,
  needed: readonly NeededSource[],
  listener: DownloadListener,
): Promise<Download[]> {
  const downloads: Download[] = [];
  const queue = needed.values();
  const work = async (): Promise<void> => {
    for (const { source, isOptional } of queue) {
      listener.started(source, downloads.length, needed.length);
      const download = { source, isOptional, ...(await fetcher.fetch(source)) };
      downloads.push(download);
      listener.finished(download);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return downloads;
}

function listUses(worklist: Worklist, scope: PathSet): (RemoteUse & { isOptional?: boolean })[] {
  const items = worklist.listItems(scope).filter(({ task }) => task === 'check');
  const own = items.flatMap((item) => {
    const result = worklist.resultOf(item);
    const isOptional = result && isSilenced(result);
    return result ? [...result.remotes, ...result.formerRemotes].map((use) => ({ ...use, isOptional })) : [];
  });
  // A parent can patch its child's declaration, and supply its values.
  const checked = new Set(items.map(({ node }) => node));
  const above = new Set(checked);
  for (const { parent } of above) if (parent) above.add(parent);
  const ofParents = [...above].flatMap((node) => (checked.has(node) ? [] : worklist.graph.remotesOf(node)));
  return [...own, ...ofParents, ...worklist.listFormerRemotes(scope)];
}
