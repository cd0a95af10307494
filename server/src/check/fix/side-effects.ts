import { isDeepStrictEqual } from 'node:util';
import { firstFew, listed, quoted } from '../../base/quote';
import { encloses } from '../../base/span';
import { textOf } from '../../deployment/context';
import { labelDeployment } from '../../deployment/deployment';
import { isPlainOverlay } from '../../deployment/inputs';
import { identityOf, listsOf, type Rendering } from '../../deployment/rendering';
import { isChecksum, listChangedFields, shortenFieldPath } from '../../kube/changed-fields';
import type { KeyedList } from '../../kube/lists';
import { portName } from '../../kube/pod';
import { labelOf, type Resource } from '../../kube/resource';
import { toData, type YamlNode } from '../../syntax/yaml/tree';
import type { ProposedFix } from './edits';
import type { ChangedObject, Effect, FixScope } from './effects';
import { isPortNamed } from './named-ports';
import { isTemplateFile } from './template-twins';
import type { FixTrial } from './trial';
import { isReadWhenSwitchedOn } from './value-twins';

const MOST_NAMED = 3;

/**
 * What else a fix that the user picks changes, as words for its title. Undefined where it must not be offered: it
 * renames an object through a shared value, breaks a render, or removes a port that is used by name.
 */
export async function describeSideEffects(
  trial: FixTrial,
  { evidence, finding, fix, move }: ProposedFix,
): Promise<string | undefined> {
  // To change the render is what it is for.
  if (finding.code === 'unread-value') return '';
  const { context } = trial.scope;
  const own = { ...evidence, before: evidence.resource, after: trial.fixedResource(evidence) };
  const removesPort = removedPortNames(own).length > 0;
  const others = new Set((move ? listFields(own) : listOtherChangedLists(own, evidence.node)).map(quoted));
  const edited = fix.intents.flatMap((intent) => (intent.do === 'set' ? intent.scalar : []));
  const elsewhere = new Set<string>();
  let isReadWhileOff = false;
  for (const reader of trial.readers) {
    const { deployment } = reader.job;
    const isOwn = deployment.id === evidence.deployment.id;
    // A build is slow, and an overlay only passes on what its files say.
    const effect =
      isPlainOverlay(context, deployment) && !removesPort && !isOwn ? undefined : await trial.effectOn(reader);
    // The `-` that was missing in a List makes two objects of one.
    if (!effect || (finding.code === 'duplicate-mapping-key' && effect.changed.some(({ before }) => !before))) continue;
    for (const scalar of edited) {
      if (!isReadWhenSwitchedOn(context, effect, evidence.resource.source.originOf(scalar))) continue;
      if (finding.code === 'duplicate-port-name' || finding.code === 'duplicate-entry') return undefined;
      isReadWhileOff = true;
    }
    const declares = trial.readers.some(({ job }) => job.deployment.parent === deployment.id);
    for (const object of effect.changed) {
      const { rendering, before, after } = object;
      if (!before || !after || identityOf(before) !== identityOf(after)) return undefined;
      if (removedPortNames(object).some((name) => isPortUsed(trial.scope, effect, rendering, before, name)))
        return undefined;
      if (move && !isOwn && !declares && listFields(object).some((path) => path.includes(`env[${finding.key}]`)))
        elsewhere.add(quoted(labelDeployment(deployment)));
      // Another release prints the same object under its own name.
      const isOther =
        originKey(before) !== originKey(evidence.resource) ||
        (isOwn && identityOf(before) !== identityOf(evidence.resource));
      if (isOther && !declares && rendering.from.kind === 'chart' && evidence.rendering.from.kind === 'chart')
        others.add(quoted(labelOf(before)));
    }
  }
  const changes = [
    ...(elsewhere.size > 0 ? [`the variable in ${listed(firstFew([...elsewhere], MOST_NAMED))}`] : []),
    ...firstFew([...others], MOST_NAMED),
    ...(isReadWhileOff ? ['a part of the chart that is switched off'] : []),
  ];
  return changes.length > 0 ? ` (also changes ${listed(changes)})` : '';
}

function originKey({ source, root }: Resource): string {
  return JSON.stringify(source.originOf(root));
}

/** The paths of the lists like the one that holds `node` which change with it, as that of another container. */
function listOtherChangedLists({ rendering, before, after }: ChangedObject, node: YamlNode): string[] {
  if (!before || !after || rendering.from.kind === 'values') return [];
  const lists = listsOf(rendering, before);
  const own = lists.findLast(({ entries }) => entries.some((entry) => encloses(entry.node, node)));
  const edited = new Map(listsOf(rendering, after).map((list) => [list.path, list]));
  const dataOf = (list: KeyedList | undefined): unknown => list?.entries.map((entry) => toData(entry.node));
  const changed = lists.filter(
    (list) => list.entryType === own?.entryType && !isDeepStrictEqual(dataOf(list), dataOf(edited.get(list.path))),
  );
  return changed.length > 1
    ? changed.filter((list) => list !== own).map(({ path }) => path.replace(/^.*?(?=\w+\[)/, ''))
    : [];
}

/** Of two entries with one name the last counts, so a variable that keeps its value is not among these. */
function listFields({ before, after }: ChangedObject): string[] {
  const changed = before && after ? listChangedFields(toData(before.root), toData(after.root)) : [];
  return changed.filter((path) => !isChecksum(path)).map(shortenFieldPath);
}

function removedPortNames({ rendering, before, after }: ChangedObject): string[] {
  const namesIn = (resource: Resource | undefined): string[] =>
    (resource && rendering.from.kind !== 'values' ? listsOf(rendering, resource) : [])
      .filter(({ entryType }) => entryType === 'ContainerPort' || entryType === 'ServicePort')
      .flatMap(({ entries }) => entries.flatMap((entry) => portName(entry) ?? []));
  const kept = new Set(namesIn(after));
  return namesIn(before).filter((name) => !kept.has(name));
}

/** By a probe, a Service or the like: in the same render, in a template that is switched off, or in any manifest. */
function isPortUsed(scope: FixScope, { reads }: Effect, rendering: Rendering, owner: Resource, name: string): boolean {
  const { context } = scope;
  const namesIt = (file: string): boolean =>
    Array.from(textOf(context, file).matchAll(/port(?:name)?: *["']?([\w-]+)/gi)).some(([, used]) => used === name);
  if (rendering.from.kind === 'chart' && [...reads.contents].filter(isTemplateFile).some(namesIt)) return true;
  return isPortNamed(scope, rendering, owner, name);
}
