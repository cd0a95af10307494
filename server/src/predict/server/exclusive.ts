import { findClashes, type Clash } from '../../kube/clashes';
import { dataAt, listAt, textAt, type Data, type DataMap } from '../../kube/data';
import type { Shape } from '../../kube/shape';
import { fieldShape, keysOf, keyTextOf } from '../entries';
import { entryPath, fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';

/** Refuses fields that exclude each other, as when an old or a defaulted one has survived beside the new one. */
export function refuseClashes(object: DataMap, root: Shape): void {
  const [clash] = findClashes(object);
  if (!clash) return;
  const { holder, entry } = locateClash(object, root, clash);
  const [one, other] = clash.fields.map(({ label }) => label);
  const fields = clash.fields.map(({ name }) => fieldPath(holder, name));
  const both = `both ${one} and ${other}, which exclude each other`;
  if (!entry) throw new Refused({ cause: 'exclusive', path: holder, fields }, `would have ${both}`);
  throw new Refused({ cause: 'exclusive', ...entry, fields }, `would have ${entry.key} with ${both}`);
}

interface ClashPlace {
  readonly holder: ObjectPath;
  /** The keyed list and the key of the entry that holds it, unless that is a container. */
  readonly entry?: { readonly path: ObjectPath; readonly key?: string };
}

function locateClash(object: DataMap, root: Shape, { steps }: Clash): ClashPlace {
  let place: ClashPlace = { holder: undefined };
  let data: Data | undefined = object;
  let shape: Shape | undefined = root;
  for (const step of steps) {
    const { holder, entry } = place;
    if (typeof step === 'string') {
      [data, shape] = [dataAt(data, step), fieldShape(shape, step)];
      place = { holder: fieldPath(holder, step), entry };
      continue;
    }
    const keys = shape?.items?.type === 'Container' ? undefined : keysOf(shape);
    [data, shape] = [listAt(data)[step], shape?.items];
    place = {
      holder: entryPath(holder, step, textAt(data, 'name')),
      entry: keys ? { path: holder, key: keyTextOf(data, keys) } : entry,
    };
  }
  return place;
}
