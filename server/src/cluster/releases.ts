import { gunzipSync } from 'node:zlib';
import { groupBy } from '../base/group';
import { CLUSTER_LIMITS } from '../base/limits';
import { dataAt, isMap, listAt, mapAt, textAt, type DataMap } from '../kube/data';
import { parseJson, type Unread } from './kubectl';

/** A Helm release, as the labels of its records tell. */
export interface StoredRelease {
  readonly name: string;
  /** Where its records are. Flux may keep them apart from its objects. */
  readonly storedIn: string;
  readonly storage: 'Secret' | 'ConfigMap';
  /** The one that an upgrade starts from: the deployed one, or else the last. */
  readonly revision: Revision;
  readonly last: Revision;
  /** Unpacks it anew, since a record may hold a whole chart. Undefined where it is damaged. */
  read(): ReleaseRecord | undefined;
}

interface Revision {
  readonly number: number;
  readonly status: string;
}

/** It may hold passwords: nothing but the names of objects, fields and keys may be shown. */
export interface ReleaseRecord {
  readonly namespace: string;
  readonly chart: string;
  readonly chartVersion: string;
  readonly method: 'client-side' | 'server-side';
  readonly manifest: string;
  readonly hooks: readonly { readonly template?: string; readonly manifest: string; readonly events: string[] }[];
  /** Those that the user gave. */
  readonly values: DataMap;
}

export interface ReleaseList {
  readonly releases: readonly StoredRelease[];
  /** Where there may be more. */
  readonly unread: readonly { readonly storage: StoredRelease['storage']; readonly why: Unread }[];
}

type RecordReader = (
  storage: StoredRelease['storage'],
  onRecord: (record: DataMap) => void,
) => Promise<Unread | undefined>;

export async function collectReleases(readRecords: RecordReader): Promise<ReleaseList> {
  const parts = await Promise.all(
    (['Secret', 'ConfigMap'] as const).map(async (storage) => {
      const records: PackedRecord[] = [];
      const why = await readRecords(storage, (item) => records.push(...pack(storage, item)));
      const histories = groupBy(why ? [] : records, ({ storedIn, name }) => `${storedIn}/${name}`);
      return { releases: [...histories.values()].flatMap(toRelease), unread: why ? [{ storage, why }] : [] };
    }),
  );
  return { releases: parts.flatMap(({ releases }) => releases), unread: parts.flatMap(({ unread }) => unread) };
}

interface PackedRecord extends Revision, Pick<StoredRelease, 'name' | 'storedIn' | 'storage'> {
  readonly bytes: Buffer;
}

function pack(storage: StoredRelease['storage'], item: DataMap): PackedRecord[] {
  const label = (name: string): string => textAt(item, 'metadata', 'labels', name) ?? '';
  if (!textAt(item, 'metadata', 'name')?.startsWith('sh.helm.release.v1.')) return [];
  const stored = textAt(item, 'data', 'release') ?? '';
  // Helm's own base64 lies inside that of a Secret.
  const bytes = Buffer.from(storage === 'Secret' ? Buffer.from(stored, 'base64').toString() : stored, 'base64');
  const storedIn = textAt(item, 'metadata', 'namespace') ?? '';
  return [{ name: label('name'), storedIn, storage, number: Number(label('version')), status: label('status'), bytes }];
}

function toRelease(records: [PackedRecord, ...PackedRecord[]]): StoredRelease[] {
  const [last] = records.sort((a, b) => b.number - a.number);
  if (last.status === 'uninstalled' || last.status === 'uninstalling') return [];
  const { name, storedIn, storage, bytes, number, status } = records.find((each) => each.status === 'deployed') ?? last;
  const revisions = { revision: { number, status }, last: { number: last.number, status: last.status } };
  return [{ name, storedIn, storage, ...revisions, read: () => unpack(bytes, storedIn) }];
}

function unpack(bytes: Buffer, storedIn: string): ReleaseRecord | undefined {
  const record = parseJson(inflate(bytes));
  if (!isMap(record) || typeof record.name !== 'string') return undefined;
  return {
    namespace: textAt(record, 'namespace') || storedIn,
    chart: textAt(record, 'chart', 'metadata', 'name') ?? '',
    chartVersion: textAt(record, 'chart', 'metadata', 'version') ?? '',
    method: dataAt(record, 'apply_method') === 'ssa' ? 'server-side' : 'client-side',
    manifest: textAt(record, 'manifest') ?? '',
    hooks: listAt(record, 'hooks').map((hook) => ({
      template: textAt(hook, 'path'),
      manifest: textAt(hook, 'manifest') ?? '',
      events: listAt(hook, 'events').map(String),
    })),
    values: mapAt(record, 'config'),
  };
}

/** Empty where it is damaged, or past the limit. */
function inflate(bytes: Buffer): string {
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  try {
    return (isGzip ? gunzipSync(bytes, { maxOutputLength: CLUSTER_LIMITS.recordBytes }) : bytes).toString();
  } catch {
    return '';
  }
}
