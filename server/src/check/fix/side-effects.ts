import { firstFew, listed, quoted } from '../../base/quote';
import { resourcesInFile, textOf, type Context } from '../../deployment/context';
import { needsKustomize } from '../../deployment/deployment';
import { identityOf, listsOf, type Rendering } from '../../deployment/rendering';
import { chartOwning } from '../../helm/chart/layout';
import { portName } from '../../kube/pod';
import { labelOf, type Resource } from '../../kube/resource';
import { resolve } from '../../references/occurrence';
import { symbolsIn } from '../../references/symbols';
import type { ProposedFix } from './edits';
import type { ChangedObject } from './effects';
import type { FixTrial } from './trial';

const MOST_NAMED = 3;

/**
 * What else a fix that the user picks changes, as words for its title. Undefined where it must not be offered: it
 * renames an object through a shared value, breaks a render, or removes a port that is used by name.
 */
export async function describeSideEffects(
  trial: FixTrial,
  { evidence, finding }: ProposedFix,
): Promise<string | undefined> {
  const { context } = trial.scope;
  const placeOf = ({ source, root }: Resource): string => JSON.stringify(source.originOf(root));
  const removesPort = removedPortNames({
    ...evidence,
    before: evidence.resource,
    after: trial.fixedResource(evidence),
  });
  const others = new Set<string>();
  for (const reader of trial.readers) {
    // A build is slow, and an overlay only passes on what its files say.
    if (
      needsKustomize(reader.job.deployment) &&
      removesPort.length === 0 &&
      reader.job.deployment.id !== evidence.deployment.id
    )
      continue;
    const changed = (await trial.effectOn(reader))?.changed ?? [];
    // The `-` that was missing in a List makes two objects of one.
    if (finding.code === 'duplicate-mapping-key' && changed.some(({ before }) => !before)) continue;
    for (const object of changed) {
      const { rendering, before, after } = object;
      if (!before || !after || identityOf(before) !== identityOf(after)) return undefined;
      if (removedPortNames(object).some((name) => isPortUsed(context, rendering, before, name))) return undefined;
      const isOther = rendering.from.kind === 'chart' && placeOf(before) !== placeOf(evidence.resource);
      const declares = trial.readers.some(({ job }) => job.deployment.parent === reader.job.deployment.id);
      if (isOther && !declares && evidence.rendering.from.kind === 'chart') others.add(quoted(labelOf(before)));
    }
  }
  return others.size > 0 ? ` (also changes ${listed(firstFew([...others], MOST_NAMED))})` : '';
}

function removedPortNames({ rendering, before, after }: ChangedObject): string[] {
  const namesIn = (resource: Resource | undefined): string[] =>
    (resource && rendering.from.kind !== 'values' ? listsOf(rendering, resource) : [])
      .filter(({ entryType }) => entryType === 'ContainerPort' || entryType === 'ServicePort')
      .flatMap(({ entries }) => entries.flatMap((entry) => portName(entry) ?? []));
  const kept = new Set(namesIn(after));
  return namesIn(before).filter((name) => !kept.has(name));
}

/** By a probe, a Service or the like: in the same render, or for a plain file in any manifest of the repository. */
function isPortUsed(context: Context, rendering: Rendering, owner: Resource, name: string): boolean {
  const files = rendering.from.kind === 'file' ? context.inventory.listFiles(context) : [];
  const neighbours = files
    .filter(
      (file) => file !== rendering.file && textOf(context, file).includes(name) && !chartOwning(context.files, file),
    )
    .flatMap((file) => resourcesInFile(context, file));
  const occurrences = symbolsIn(rendering.table, [...rendering.resources, ...neighbours]).get(name) ?? [];
  return occurrences.some(
    (each) =>
      each.role === 'reference' &&
      resolve(each).some(({ resource, scope }) => resource === owner && scope.kind.endsWith('port')),
  );
}
