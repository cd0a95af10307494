import { dataAt, isMap, listAt, type Data, type DataMap } from '../../kube/data';
import { fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';
import { locate, refuseIf, refuseShared, refuseUnknownProtocol } from './checks';

/**
 * Settles the node ports of a Service's spec in place, as far as they can be foreseen, and checks its ports. A port
 * that the server would pick at random is left unset.
 */
export function admitService(spec: DataMap, path: ObjectPath, former: Data | undefined): void {
  const ports = locate(spec, path, 'ports', 'port');
  if (
    spec.ports === undefined &&
    spec.clusterIP !== 'None' &&
    listAt(spec, 'clusterIPs')[0] !== 'None' &&
    spec.type !== 'ExternalName'
  ) {
    throw new Refused({ cause: 'invalid', path: fieldPath(path, 'ports') }, 'would be empty');
  }
  refuseUnknownProtocol(ports);
  refuseIf(
    ports,
    'name',
    'is missing, though the Service has several ports',
    ({ name }) => ports.length > 1 && name === undefined,
  );
  refuseShared(ports, 'name');

  const entries = ports.map(({ entry }) => entry);
  if (former === undefined) {
    const pinned = new Map(
      entries
        .filter((entry) => 'nodePort' in entry)
        .reverse()
        .map((entry) => [entry.port, entry.nodePort]),
    );
    // On creation, a node port belongs to one port number, whose other protocols share it unless they name their own.
    const firstUses = [
      ...new Map(ports.map((port) => [JSON.stringify([port.key, port.entry.nodePort]), port])).values(),
    ];
    refuseShared(firstUses, 'nodePort');
    for (const entry of entries) if (pinned.has(entry.port)) entry.nodePort ??= pinned.get(entry.port) ?? null;
  } else if (hasNodePorts(former)) {
    carryOverNodePorts(entries, listAt(former, 'ports').filter(isMap), hasNodePorts(spec));
  }
  refuseShared(ports, 'nodePort', 'protocol');
  refuseIf(
    ports,
    'nodePort',
    'needs another type of Service',
    (port) => 'nodePort' in port && (spec.type ?? 'ClusterIP') === 'ClusterIP',
  );
}

function carryOverNodePorts(ports: DataMap[], formerPorts: DataMap[], areNeeded: boolean): void {
  const taken = new Set(ports.map(({ nodePort }) => nodePort));
  if (areNeeded) {
    const byName = new Map(formerPorts.map(({ name, nodePort }) => [name, nodePort]));
    for (const port of ports) {
      const nodePort = byName.get(port.name);
      if (nodePort !== undefined && !taken.has(nodePort)) port.nodePort ??= nodePort;
    }
  } else {
    const former = new Set(formerPorts.map(({ nodePort }) => nodePort)).add(undefined);
    if ([...taken].every((nodePort) => former.has(nodePort))) for (const port of ports) delete port.nodePort;
  }
}

function hasNodePorts(spec: Data): boolean {
  return dataAt(spec, 'type') === 'NodePort' || dataAt(spec, 'type') === 'LoadBalancer';
}
