import { dataAt, isMap, listAt, mapAt, type Data, type DataMap } from '../../kube/data';
import type { KindSchema } from '../../kube/shape';
import { firstRepeat, identityOf, findKeyedLists, keyTextOf, visit, type KeyedDataList } from '../entries';
import { fieldPath } from '../path';
import { Refused } from '../refused';
import { locate, refuseIf, refuseShared } from './checks';
import { refuseClashes } from './exclusive';
import { refuseFixedListChange, refuseOtherStorage } from './immutable';
import { normalise } from './normalise';
import { validatePod } from './pod';
import { admitService } from './service';

/** Entries that the server stores even with no key. */
const KEY_IS_OPTIONAL = new Set<string | undefined>(['LocalObjectReference', 'ObjectReference']);
/** The fields besides its keys that an entry needs. A patch that misses its entry leaves one that lacks them. */
const REQUIRED = new Map<string | undefined, string[]>([
  ['CSINodeDriver', ['nodeID']],
  ['MatchCondition', ['expression']],
  ['MutatingWebhook', ['admissionReviewVersions', 'sideEffects']],
  ['OwnerReference', ['apiVersion', 'kind', 'name']],
  ['TopologySpreadConstraint', ['maxSkew']],
  ['ValidatingWebhook', ['admissionReviewVersions', 'sideEffects']],
  ['Variable', ['expression']],
]);
const NUMERIC_KEYS = new Set(['containerPort', 'port']);

/**
 * The object that the server stores when it is handed `submitted` in place of `former`. It checks the keys of keyed
 * lists, what merging their entries can break and the fields that exclude each other, and takes the rest of the object to be valid.
 */
export function admit(submitted: DataMap, former: DataMap | undefined, schema: KindSchema): DataMap {
  const object = normalise(submitted, schema);
  for (const list of findKeyedLists(object, schema.shape)) validateEntries(list, schema.isCustom);
  const owners = locate(object.metadata, fieldPath(undefined, 'metadata'), 'ownerReferences', 'uid');
  refuseShared(
    owners.filter(({ entry }) => entry.controller === true),
    'controller',
  );
  if (schema.isCustom) return object;

  const claimNames = listAt(object, 'spec', 'volumeClaimTemplates').map(
    (claim) => dataAt(claim, 'metadata', 'name') ?? null,
  );
  visit(object, schema.shape, (data, { type }, path) => {
    if (!isMap(data)) return;
    if (type === 'PodSpec') validatePod(data, path, claimNames);
    if (type === 'Service') admitService(mapAt(data, 'spec'), fieldPath(path, 'spec'), former?.spec);
    if (type === 'MutatingWebhookConfiguration' || type === 'ValidatingWebhookConfiguration') {
      refuseIf(
        locate(data, path, 'webhooks'),
        'clientConfig',
        'needs either url or service',
        (webhook) =>
          (dataAt(webhook, 'clientConfig', 'url') ?? dataAt(webhook, 'clientConfig', 'service')) === undefined,
      );
    }
  });
  if (former && schema.shape.type === 'PersistentVolume') refuseOtherStorage(former, object);
  refuseClashes(object, schema.shape);
  if (former) refuseFixedListChange(former, object, schema.shape);
  return object;
}

function validateEntries({ entries, keys, shape, path }: KeyedDataList, isCustom: boolean): void {
  const isKey = (field: string, value: Data | undefined): boolean => {
    if (value === undefined) return KEY_IS_OPTIONAL.has(shape.items?.type);
    return isCustom ? typeof value !== 'object' : typeof value === (NUMERIC_KEYS.has(field) ? 'number' : 'string');
  };
  const required = REQUIRED.get(shape.items?.type) ?? [];
  for (const entry of entries) {
    const field =
      keys.mapKeys.find((name) => !isKey(name, dataAt(entry, name))) ??
      required.find((name) => dataAt(entry, name) === undefined);
    if (field === undefined) continue;
    const message = `would have an entry whose ${field} is missing or of the wrong type`;
    throw new Refused({ cause: 'invalid', path, key: keyTextOf(entry, keys) }, message);
  }
  const repeat = keys.repeatRefusedBy === 'all' ? firstRepeat(entries, (entry) => identityOf(entry, keys)) : undefined;
  if (repeat === undefined) return;
  const key = keyTextOf(repeat, keys);
  throw new Refused({ cause: 'repeat', path, key }, `would have ${key ?? 'an entry'} twice`);
}
