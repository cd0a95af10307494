import { isDeepStrictEqual } from 'node:util';
import type { Data } from '../../kube/data';
import { toData } from '../../syntax/yaml/tree';
import { isPartOfChart } from '../../workspace/charts';
import { idOf, targetsOf, type Target } from '../../workspace/targets';
import type { Context } from '../context';
import type { Outcome } from '../pipeline/check-target';
import { identityOf, listsOf, type Rendering } from '../rendering/rendering';
import { renderAlone } from '../rendering/target';
import type { Proposal } from './edits';

interface Edit {
  readonly before: Context;
  readonly after: Context;
  readonly files: readonly string[];
}

/**
 * What has no effect under one values file may be all that counts under another. `fixed` is the render that the
 * proposals were made for, with the edit.
 */
export async function harmsOtherRenders(edit: Edit, fixed: Outcome, proposals: readonly Proposal[]): Promise<boolean> {
  if (proposals.length === 0) return false;
  const keys = new Set(proposals.map(({ finding }) => finding.key));
  const areMappingKeys = proposals.every(({ finding }) => finding.code === 'duplicate-mapping-key');
  const meant = [...winnersIn(fixed.renderings, keys).values()];
  for (const target of await rendersReading(edit, fixed.target)) {
    const [before, after] = [await renderAlone(edit.before, target), await renderAlone(edit.after, target)];
    if (failuresIn(after) > failuresIn(before)) return true;
    if (areMappingKeys && !isDeepStrictEqual(objectsIn(before), objectsIn(after))) return true;
    const winners = winnersIn(after, keys);
    for (const [place, former] of winnersIn(before, keys)) {
      if (![former, ...meant].some((entry) => isDeepStrictEqual(entry, winners.get(place)))) return true;
    }
  }
  return false;
}

async function rendersReading({ before, files }: Edit, own: Target): Promise<Target[]> {
  const targets = await targetsOf({ ...before, chosenValues: undefined }, files);
  return targets.filter((target) => {
    if (target.kind !== 'chart' || idOf(target) === idOf(own)) return false;
    const { chart, valuesFiles } = target;
    return files.some((file) => valuesFiles.includes(file) || (chart !== undefined && isPartOfChart(chart, file)));
  });
}

/** The last entry of each of some keys, in each list. */
function winnersIn(renderings: readonly Rendering[], keys: ReadonlySet<string | undefined>): Map<string, Data> {
  const winners = new Map<string, Data>();
  for (const rendering of renderings) {
    for (const resource of rendering.resources) {
      for (const { path, entries } of listsOf(rendering, resource)) {
        for (const { key, identity, node } of entries) {
          if (keys.has(key)) winners.set(`${identityOf(resource)} ${path} ${identity}`, toData(node));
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
