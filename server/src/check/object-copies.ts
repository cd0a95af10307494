import { groupBy } from '../base/group';
import { Ownership, type Origin } from '../base/origin';
import type { Note, SourceSpan } from '../base/span';
import { holdsUnknown } from '../base/unknown';
import { renderWithOtherNames } from '../deployment/chart';
import { resourcesInFile, type Context } from '../deployment/context';
import { kindAndNameOf, type Rendering } from '../deployment/rendering';
import type { Deploy } from '../kube/deploy';
import { isHook } from '../kube/hooks';
import { repeatsBy } from '../kube/lists';
import { groupOf, type Resource } from '../kube/resource';
import { loadFieldTable } from '../kube/schema/tables';
import { describeCopy } from '../rules/duplicate-object';
import { fieldOf, stringAt, type YamlNode } from '../syntax/yaml/tree';
import type { FindingContext, TracedFinding } from './finding';
import { describeHazard } from './wording';

const MOST_COPIES_SHOWN = 5;

/** One finding for each object that is among those of a deployment more than once. */
export function checkObjectCopies(context: Context, objects: readonly FindingContext[]): TracedFinding[] {
  const groups = repeatsBy(objects, ({ rendering, resource, deploy }) => identify(rendering, resource, deploy));
  return dropAssumedCopies(context, groups).map((copies) => {
    const places = copies.map((copy) => findOwnPlace(copy, copy === copies[0] ? copies[1]! : copies[0]!));
    // The finding goes on the last copy, unless another is more the user's own.
    const own = places.reduce((best, place) => (place.origin.ownership >= best.origin.ownership ? place : best));
    const others = places.filter((place) => place !== own);
    const copy = {
      resource: own.object.resource,
      at: own.node,
      others: others.map(({ object }) => object.resource),
      notes: others.slice(0, MOST_COPIES_SHOWN).flatMap((other) => describeOther(own, other)),
      stopsKustomize: stopsKustomize(copies),
    };
    return describeHazard(context, own.object, 'duplicate-object', describeCopy(copy, own.object.deploy));
  });
}

/** In place of its objects, the copies at which kustomize stopped, as they are written. A base that comes in twice has one. */
export function withRefusedCopies(context: Context, rendering: Rendering): Rendering {
  const copies = rendering.problems.flatMap(({ copies = [] }) => copies);
  const isCopy = ({ source, root }: Resource): boolean =>
    copies.map(placeKey).includes(placeKey(source.originOf(root)));
  const files = [...new Set(copies.map(({ file }) => file))];
  return { ...rendering, resources: files.flatMap((file) => resourcesInFile(context, file)).filter(isCopy) };
}

/** Equal for two objects that are one in the cluster; undefined for one that may share its name. */
function identify({ from }: Rendering, resource: Resource, { tool }: Deploy): string | undefined {
  const name = stringAt(resource.root, 'metadata', 'name');
  if (from.kind === 'values' || !name || holdsUnknown(name) || holdsUnknown(resource.namespace)) return undefined;
  // Argo CD keeps one object of each name, and Flux gives a hook's annotation no meaning outside a chart.
  if (isHook(resource) && tool !== 'argo-cd' && tool !== 'flux-kustomize') return undefined;
  // What was read from a cluster is often checked beside what was sent to it.
  if (tool !== 'flux-kustomize' && from.kind === 'file' && fieldOf(resource.root, 'metadata', 'uid')) return undefined;
  const usual = from.kind === 'chart' ? (from.request.namespace ?? 'default') : undefined;
  return `${kindAndNameOf(resource)}/${findNamespace(resource, usual ?? (isBuilt(from, tool) ? 'default' : ''))}`;
}

function findNamespace({ apiVersion, kind, namespace }: Resource, usual: string): string {
  return loadFieldTable().isClusterScoped(groupOf(apiVersion), kind) ? '' : namespace || usual;
}

function isBuilt(from: Rendering['from'], tool: Deploy['tool']): boolean {
  return from.kind === 'overlay' || (from.kind === 'file' && !!from.overlays) || !!tool?.startsWith('flux');
}

/** To kustomize, two versions of an API hold two objects, and no namespace means `default`. */
function stopsKustomize(copies: readonly FindingContext[]): boolean {
  const isPastIt = ({ rendering: { from } }: FindingContext): boolean =>
    from.kind === 'overlay' && from.text !== undefined && copies.every((copy) => copy.rendering.from === from);
  const built = copies.filter((copy) => isBuilt(copy.rendering.from, copy.deploy.tool) && !isPastIt(copy));
  return repeatsBy(built, ({ resource }) => `${resource.apiVersion} ${findNamespace(resource, 'default')}`).length > 0;
}

/** Where a release's name or namespace is not stated, its stand-in alone can make two names equal. */
function dropAssumedCopies(context: Context, groups: FindingContext[][]): FindingContext[][] {
  const templatesOf = (resources: readonly Resource[]): string[] =>
    resources.map(({ kind, source, root }) => `${kind} ${placeKey(source.originOf(fieldOf(root, 'kind') ?? root))}`);
  return [...groupBy(groups, ([first]) => first!.rendering)].flatMap(([rendering, own]) => {
    const other = renderWithOtherNames(context, rendering);
    if (!other) return own;
    const { deploy } = own[0][0]!;
    const repeats = repeatsBy(other.resources, (resource) => identify(other, resource, deploy));
    const stillRepeated = new Set(repeats.flatMap(templatesOf));
    return own.filter((copies) =>
      templatesOf(copies.map(({ resource }) => resource)).some((id) => stillRepeated.has(id)),
    );
  });
}

interface CopyPlace {
  readonly object: FindingContext;
  readonly node: YamlNode;
  readonly origin: Origin;
}

/** The value that gives only this copy its name or namespace, or else the object's own line. A helper names many. */
function findOwnPlace(object: FindingContext, { resource: other }: FindingContext): CopyPlace {
  const { root, source } = object.resource;
  const placeOf = (node: YamlNode = root): CopyPlace => ({ object, node, origin: source.originOf(node) });
  const kind = placeOf(fieldOf(root, 'kind'));
  const fromValues = ['name', 'namespace'].flatMap((field) => {
    const [node, twin] = [root, other.root].map((each) => fieldOf(each, 'metadata', field));
    const place = placeOf(node);
    const isShared = twin && placeKey(other.source.originOf(twin)) === placeKey(place.origin);
    const isValue = place.origin.ownership >= Ownership.chartDefaults && place.origin.precision !== 'unknown';
    return node && isValue && !isShared ? place : [];
  });
  const name = placeOf(fieldOf(root, 'metadata', 'name'));
  const [best] = fromValues.sort((a, b) => b.origin.ownership - a.origin.ownership);
  return best ?? (name.origin.file === kind.origin.file ? name : kind);
}

function describeOther(own: CopyPlace, { object, node, origin }: CopyPlace): Note[] {
  const causes = object.resource.source.causesOf?.(node) ?? [];
  const isSameLine = placeKey(origin) === placeKey(own.origin);
  return [{ at: origin, message: isSameLine ? 'This line gives both copies.' : 'Another copy is here.' }, ...causes];
}

function placeKey({ file, start }: SourceSpan): string {
  return `${file}\0${start}`;
}
