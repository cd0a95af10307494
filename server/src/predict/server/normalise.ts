import { isMap, listAt, mapAt, newMap, type Data, type DataMap } from '../../kube/data';
import type { KindSchema, Shape } from '../../kube/shape';
import { fieldShape, fingerprint, keysOf } from '../entries';
import { addDefaults } from './defaults';
import { canonicalQuantity } from './quantity';

/** The fields of entries in which the server tells '', 0 or false from nothing. */
const KEEPS_ZERO = new Set([
  'appProtocol',
  'blockOwnerDeletion',
  'controller',
  'defaultMode',
  'mode',
  'optional',
  'storageClassName',
]);
/** The mappings with free keys. An empty one is not stored, and an empty value in one is. */
const FREE_MAPS = new Set(['annotations', 'labels', 'matchLabels', 'options', 'volumeAttributes']);
const QUANTITIES = new Set(['divisor', 'sizeLimit', 'storage']);

/**
 * A copy of an object as the server would hold it. That is exact inside the entries of keyed lists, other than
 * containers; elsewhere only nulls and empty lists are dropped.
 */
export function normalise(object: DataMap, { shape: root, isCustom }: KindSchema): DataMap {
  const copy = (data: Data, shape: Shape | undefined, inEntry: boolean): Data => {
    if (Array.isArray(data)) {
      const holdsEntries = !isCustom && keysOf(shape) !== undefined && shape?.items?.type !== 'Container';
      return data.map((item) => copy(item, shape?.items, inEntry || holdsEntries));
    }
    if (!isMap(data)) return data;
    const map = newMap();
    for (const [name, value] of Object.entries(data)) {
      if (value === null || ((!isCustom || shape?.type === 'ObjectMeta') && isOmitted(name, value, shape, inEntry)))
        continue;
      const isQuantity = inEntry && QUANTITIES.has(name);
      map[name] = isQuantity
        ? canonicalQuantity(value)
        : copy(value, fieldShape(shape, name), inEntry && !FREE_MAPS.has(name));
    }
    if (shape) addDefaults(map, shape, isCustom);
    return map;
  };
  const normalised = mapAt(copy(object, root, false));
  dropRedundancies(normalised, root);
  return normalised;
}

/** The server drops an owner that repeats another in every field, and keeps only the name of an account's secret. */
function dropRedundancies(object: DataMap, { type }: Shape): void {
  const owners = listAt(object, 'metadata', 'ownerReferences');
  if (owners.length > 1) {
    mapAt(object, 'metadata').ownerReferences = [...new Map(owners.map((each) => [fingerprint(each), each])).values()];
  }
  for (const secret of type === 'ServiceAccount' ? listAt(object, 'secrets').filter(isMap) : []) {
    for (const field of Object.keys(secret)) if (field !== 'name') delete secret[field];
  }
}

function isOmitted(name: string, value: Data, holder: Shape | undefined, inEntry: boolean): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isMap(value)) return FREE_MAPS.has(name) && Object.keys(value).length === 0;
  return inEntry && !value && !KEEPS_ZERO.has(name) && !(name === 'readOnly' && holder?.type === 'CSIVolumeSource');
}
