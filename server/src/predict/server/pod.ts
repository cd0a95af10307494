import { dataAt, groupBy, isMap, mapAt, textAt, type Data, type DataMap } from '../../kube/data';
import { entryPath, fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';
import { locate, refuseIf, refuseShared, refuseUnknownProtocol, type Located } from './checks';

/** What the server requires of a pod's keyed lists. `claimNames` are the volumes that a StatefulSet adds to it. */
export function validatePod(spec: DataMap, path: ObjectPath, claimNames: readonly Data[]): void {
  const [containers = [], initContainers = []] = ['containers', 'initContainers'].map((name) =>
    locate(spec, path, name),
  );
  if (spec.containers === undefined) {
    throw new Refused({ cause: 'invalid', path: fieldPath(path, 'containers') }, 'would be empty');
  }
  refuseShared([...containers, ...initContainers], 'name');

  const volumes = locate(spec, path, 'volumes');
  const claims = locate(spec, path, 'resourceClaims');
  const spread = locate(spec, path, 'topologySpreadConstraints', 'topologyKey');
  refuseIf(
    spread,
    'minDomains',
    'needs DoNotSchedule',
    (entry) => 'minDomains' in entry && entry.whenUnsatisfiable !== 'DoNotSchedule',
  );

  const pod = {
    volumes: new Set([...volumes.map(({ key }) => key), ...claimNames]),
    disks: new Set([...volumes.filter(isClaimed).map(({ key }) => key), ...claimNames]),
    claims: new Set<Data>(claims.map(({ key }) => key)),
  };
  for (const container of [...containers, ...initContainers]) validateContainer(container, pod);

  const portsOf = (container: Located): Located[] => within(container, 'ports', 'containerPort');
  // Init containers run one at a time, so each has the host's ports to itself.
  for (const together of [containers, ...initContainers.map((container) => [container])]) {
    refuseShared(together.flatMap(portsOf), 'hostPort', 'protocol', 'hostIP');
  }
  if (spec.hostNetwork === true) {
    const differs = ({ hostPort, containerPort }: DataMap): boolean =>
      hostPort !== undefined && hostPort !== containerPort;
    refuseIf(containers.flatMap(portsOf), 'hostPort', 'must be the same under hostNetwork', differs);
  }
}

function validateContainer(
  container: Located,
  pod: Record<'volumes' | 'disks' | 'claims', ReadonlySet<Data | undefined>>,
): void {
  const env = within(container, 'env');
  refuseIf(
    env,
    'valueFrom',
    'needs a complete source',
    ({ valueFrom }) => isMap(valueFrom) && !hasCompleteSource(valueFrom),
  );
  for (const name of ['livenessProbe', 'readinessProbe', 'startupProbe']) {
    const probe = container.entry[name];
    if (isMap(probe) && !Object.values(probe).some(isMap))
      throw new Refused({ cause: 'invalid', path: fieldPath(pathOf(container), name) }, 'would have no handler');
  }

  const ports = within(container, 'ports', 'containerPort');
  refuseUnknownProtocol(ports);
  refuseShared(ports, 'name');

  const mounts = within(container, 'volumeMounts', 'mountPath');
  const devices = within(container, 'volumeDevices', 'devicePath');
  refuseIf([...mounts, ...devices], 'volume', 'is not in the pod', ({ name }) => !pod.volumes.has(name));
  refuseIf(devices, 'volume', 'is not a persistent volume claim', ({ name }) => !pod.disks.has(name));
  refuseShared(devices, 'name');
  const mounted = new Set(mounts.map(({ entry }) => entry.name));
  const mountPaths = new Set(mounts.map(({ entry }) => entry.mountPath));
  refuseIf(devices, 'volume', 'is also mounted', ({ name }) => mounted.has(name));
  refuseIf(devices, 'devicePath', 'is also a mountPath', ({ devicePath }) => mountPaths.has(devicePath));

  const claims = locate(dataAt(container.entry, 'resources'), fieldPath(pathOf(container), 'resources'), 'claims');
  refuseIf(claims, 'claim', 'is not in the pod', ({ name }) => !pod.claims.has(name));
  for (const uses of groupBy(claims, ({ key }) => key).values()) {
    // A claim may be listed once whole, or once for each of its requests.
    refuseShared(uses, 'name', ...(uses.every(({ entry }) => 'request' in entry) ? ['request'] : []));
  }
}

const REQUIRED_IN_SOURCE = new Map([
  ['configMapKeyRef', ['name', 'key']],
  ['secretKeyRef', ['name', 'key']],
  ['fieldRef', ['fieldPath']],
  ['resourceFieldRef', ['resource']],
]);

function hasCompleteSource(valueFrom: DataMap): boolean {
  return Object.keys(valueFrom).some((source) =>
    (REQUIRED_IN_SOURCE.get(source) ?? []).every((field) => field in mapAt(valueFrom, source)),
  );
}

function isClaimed({ entry: volume }: Located): boolean {
  return 'persistentVolumeClaim' in volume || 'ephemeral' in volume;
}

function within(container: Located, list: string, keyField?: string): Located[] {
  return locate(container.entry, pathOf(container), list, keyField);
}

function pathOf({ path, entry }: Located): ObjectPath {
  return entryPath(path, 0, textAt(entry, 'name'));
}
