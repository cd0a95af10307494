import { isMap, listAt, mapAt, type DataMap } from '../kube/data';
import type { KindSchema } from '../kube/shape';
import type { Difference } from './change';
import type { DeployResult } from './deploy';
import { withoutForeign } from './foreign';
import { differencesBetween, collectLists } from './lists';
import { Refused } from './refused';
import { normalise } from './server/normalise';
import { isHeadless } from './server/service';
import type { StartingState } from './start';

export const STAYS_HEADLESS: Difference = { path: 'spec.clusterIP', orderOnly: false, expected: [], actual: ['None'] };

/** Compares stored objects with one manifest. */
export interface ManifestComparison {
  readonly written: DataMap;
  /** A stored object without the parts that the manifest leaves to others. */
  comparable(object: DataMap): DataMap;
  differences(comparable: DataMap): Difference[];
  isRight(outcome: DeployResult): boolean;
}

export function compareWithManifest(
  schema: KindSchema,
  { manifest, live, declared, isLive }: StartingState,
): ManifestComparison {
  const { shape } = schema;
  const written = normalise(manifest, schema);
  const lists = collectLists(written, shape);
  const comparable = (object: DataMap): DataMap => {
    const ours = isLive && live && declared ? withoutForeign(object, live.object, [declared, manifest], shape) : object;
    const copy = normalise(ours, schema);
    if (shape.type !== 'Service') return copy;
    dropAssignedNodePorts(copy, written);
    // Unlike an address, this is never the server's own addition.
    if (isHeadless(object.spec)) mapAt(copy, 'spec').clusterIP = 'None';
    return copy;
  };
  const differences = (object: DataMap): Difference[] => [
    ...(shape.type === 'Service' && isHeadless(object.spec) && !isHeadless(written.spec) ? [STAYS_HEADLESS] : []),
    ...differencesBetween(lists, collectLists(object, shape)),
  ];
  return {
    written,
    comparable,
    differences,
    isRight: (outcome) => !(outcome instanceof Refused) && differences(comparable(outcome.object)).length === 0,
  };
}

/** Where the manifest names no node port, any is right. */
function dropAssignedNodePorts(service: DataMap, written: DataMap): void {
  const portsOf = (object: DataMap): DataMap[] => listAt(object, 'spec', 'ports').filter(isMap);
  const keyOf = ({ port, protocol }: DataMap): string => JSON.stringify([port, protocol]);
  const pinned = new Set(
    portsOf(written)
      .filter((port) => 'nodePort' in port)
      .map(keyOf),
  );
  for (const port of portsOf(service)) if (!pinned.has(keyOf(port))) delete port.nodePort;
}
