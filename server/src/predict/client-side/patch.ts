import { mapAt, newMap, type DataMap } from '../../kube/data';
import type { Shape } from '../../kube/shape';
import { diff } from './diff';
import { merge } from './merge';
import { fromTree, toTree } from './tree';
import type { TwinOrder } from './twin-order';

interface Versions {
  readonly live: DataMap;
  /** The manifest that the tool remembers having deployed. With none, it removes nothing. */
  readonly remembered: DataMap | undefined;
  /** What the tool compares the manifest with to find changes: the live object, in a three-way patch. */
  readonly compared: DataMap;
  readonly manifest: DataMap;
}

/**
 * The object after a client-side patch, before the server defaults and validates it. The shape of a custom resource
 * merges no list, which makes this a JSON merge patch.
 */
export function patchClientSide(
  shape: Shape,
  { live, remembered, compared, manifest }: Versions,
  twinOrder: TwinOrder,
): DataMap {
  const removals = diff('removals', remembered ?? newMap(), manifest, shape, twinOrder);
  const changes = diff('changes', compared, manifest, shape, twinOrder);
  const patch = removals && changes ? merge('join', removals, changes) : (removals ?? changes);
  return patch ? mapAt(fromTree(merge('apply', toTree(live, shape), patch))) : live;
}
