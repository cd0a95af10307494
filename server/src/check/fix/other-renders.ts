import { isDeepStrictEqual } from 'node:util';
import { dirname } from 'pathe';
import type { Data } from '../../kube/data';
import { toData } from '../../syntax/yaml/tree';
import { isPartOfChart } from '../../helm/chart/layout';
import { idOf, targetsOf, type Target } from '../../workspace/targets';
import { textOf, type Context } from '../../deployment/context';
import type { Outcome } from '../check';
import { identityOf, listsOf, type Rendering } from '../../deployment/rendering';
import { renderAlone } from '../../deployment/render';
import type { Proposal } from './edits';

interface Edit {
  readonly before: Context;
  readonly after: Context;
  readonly files: readonly string[];
}

/**
 * What has no effect in one render may be all that counts under another values file, or shift the entry that an
 * overlay patches by its index. `fixed` is the target that the proposals were made for, with the edit.
 */
export async function harmsOtherRenders(edit: Edit, fixed: Outcome, proposals: readonly Proposal[]): Promise<boolean> {
  if (proposals.length === 0) return false;
  const isChart = proposals.some(({ evidence }) => evidence.rendering.subject.kind === 'chart');
  const targets = isChart ? await chartRendersOf(edit, fixed.target) : overlaysPatchingByIndex(edit, proposals);
  const keys = new Set(proposals.map(({ finding }) => finding.key));
  const areMappingKeys = proposals.every(({ finding }) => finding.code === 'duplicate-mapping-key');
  for (const target of targets) {
    const [before, after] = [await renderAlone(edit.before, target), await renderAlone(edit.after, target)];
    if (failuresIn(after) > failuresIn(before)) return true;
    if (isChart && areMappingKeys && !isDeepStrictEqual(objectsIn(before), objectsIn(after))) return true;
    const meant = [...winnersIn(fixed.renderings, keys).values()].filter(({ key }) => keys.has(key));
    const winners = winnersIn(after, keys);
    for (const [place, former] of winnersIn(before, keys)) {
      if (![former, ...meant].some((winner) => isDeepStrictEqual(winner, winners.get(place)))) return true;
    }
  }
  return false;
}

/** The other renders that read an edited file. */
async function chartRendersOf({ before, files }: Edit, own: Target): Promise<Target[]> {
  const targets = await targetsOf({ ...before, chosenValues: undefined }, files);
  return targets.filter((target) => {
    if (target.kind !== 'chart' || idOf(target) === idOf(own)) return false;
    const { chart, valuesFiles } = target;
    return files.some((file) => valuesFiles.includes(file) || (chart !== undefined && isPartOfChart(chart, file)));
  });
}

/** A build is slow, so the overlays of an edited file are tried only if some patch has a path such as `/env/2`. */
function overlaysPatchingByIndex({ before, files }: Edit, proposals: readonly Proposal[]): Target[] {
  const folders = new Set(files.flatMap((file) => before.inventory.overlaysOf(file)));
  if (folders.size === 0) return [];
  const fields = new Set(proposals.map(({ finding }) => finding.list?.split('.').at(-1)));
  const hasIndex = (file: string): boolean =>
    [...textOf(before, file).matchAll(/\/(\w+)\/\d/g)].some(([, field]) => fields.has(field));
  const kustomizations = [...before.inventory.facts].filter(([, facts]) => facts.kustomization);
  if (!kustomizations.some(([file, facts]) => [file, ...(facts.kustomization?.patches ?? [])].some(hasIndex)))
    return [];
  return kustomizations.flatMap(([file]) => (folders.has(dirname(file)) ? { kind: 'overlay' as const, file } : []));
}

interface Winner {
  readonly key: string;
  readonly data: Data;
}

/** The last entry of each key, in the lists that hold one of `keys`. */
function winnersIn(renderings: readonly Rendering[], keys: ReadonlySet<string | undefined>): Map<string, Winner> {
  const winners = new Map<string, Winner>();
  for (const rendering of renderings) {
    for (const resource of rendering.resources) {
      for (const { path, entries } of listsOf(rendering, resource)) {
        for (const { key, identity, node } of entries.some((entry) => keys.has(entry.key)) ? entries : []) {
          winners.set(`${identityOf(resource)} ${path} ${identity}`, { key, data: toData(node) });
        }
      }
    }
  }
  return winners;
}

function failuresIn(renderings: readonly Rendering[]): number {
  return renderings.flatMap(({ problems }) => problems).filter(({ kind }) => kind === 'broken').length;
}

function objectsIn(renderings: readonly Rendering[]): Data[] {
  return renderings.flatMap(({ resources }) => resources.map(({ root }) => toData(root)));
}
