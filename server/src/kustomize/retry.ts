import { stringAt } from '../syntax/yaml/tree';
import { findFailedKustomization, findUnpreparedFile } from './failure';
import { entryId, placeId, type BuildPlan, type Exclusions, type GatheredKustomization } from './plan';
import { itemsOfField } from './references';

/**
 * Where a build failed only for lack of something that is not available, adds what it failed on to `exclusions`.
 * False where another run would not help.
 */
export function excludeFailedPart(exclusions: Exclusions, plan: BuildPlan, error: string): boolean {
  const failed = findFailedKustomization(plan, error);
  const ids = failed && !isShared(failed) ? findDependentEntries(plan, failed, error) : [];
  const fresh = ids.filter((id) => !exclusions.entries.has(id));
  for (const id of fresh) exclusions.entries.add(id);
  if (fresh.length > 0) return true;
  const file = findUnpreparedFile(plan, error);
  if (file && !exclusions.files.has(placeId(file.at))) {
    exclusions.files.set(placeId(file.at), file);
    return true;
  }
  // A patch finds its object by its namespace too, so an overlay may work only with the version that it was written for.
  if (plan.hasMarkedChart) exclusions.overridesChartNamespaces = true;
  return plan.hasMarkedChart;
}

/** An entry that one user of a component cannot apply may still change the objects of another. */
function isShared({ isSharedComponent, parent }: GatheredKustomization): boolean {
  return isSharedComponent || (parent !== undefined && isShared(parent));
}

function findDependentEntries(plan: BuildPlan, failed: GatheredKustomization, error: string): string[] {
  const { holder, isPartial, namedPatches } = failed;
  const idsIn = (field: string, name?: string): string[] =>
    itemsOfField(holder?.document.root, field)
      .filter((item) => name === undefined || stringAt(item, 'name') === name)
      .map((item) => entryId(holder!, item));
  const hasEmptyFile = plan.omissions.some(({ effect }) => effect === 'fills-generator');
  if (isPartial && /nothing selected by/.test(error)) return idsIn('replacements');
  if (hasEmptyFile && /fieldPath .* is missing for replacement source/.test(error)) return idsIn('replacements');
  if (!isPartial) return [];

  const [, generated, name] =
    /Kind:\\*"(\w+)\\*".*?Name:\\*"(.*?)\\*".* does not exist; cannot merge/.exec(error) ?? [];
  if (name !== undefined) return idsIn(generated === 'Secret' ? 'secretGenerator' : 'configMapGenerator', name);
  const scaled = /resource with name (\S+) does not match a config/.exec(error)?.[1];
  if (scaled !== undefined) return idsIn('replicas', scaled);

  const [, kind, id] = /no matches for Id (\w+)\.[^/\s]*\/([^\s;]+);/.exec(error) ?? [];
  return namedPatches
    .filter(({ root }) => {
      const [object, namespace] = [stringAt(root, 'metadata', 'name'), stringAt(root, 'metadata', 'namespace')];
      return stringAt(root, 'kind') === kind && `${object}.${namespace ?? '[noNs]'}` === id;
    })
    .map((patch) => patch.id);
}
