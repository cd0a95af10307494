import { dataAt, isMap, listAt, textAt, type Data, type DataMap } from '../../kube/data';
import { isSame } from '../entries';
import { fieldPath, type ObjectPath } from '../path';
import { Refused } from '../refused';
import { locate, refuseIf, refuseShared, refuseUnknownProtocol } from './checks';

/**
 * Settles the address and the node ports of a Service's spec in place, as far as they can be foreseen, and checks its
 * ports. What the server would pick at random is left unset.
 */
export function admitService(spec: DataMap, path: ObjectPath, former: Data | undefined): void {
  if (former !== undefined) {
    dropFieldsOfFormerType(spec, former);
    keepAddress(spec, path, former);
  }
  const ports = locate(spec, path, 'ports', 'port');
  if (spec.ports === undefined && !isHeadless(spec) && hasAddress(spec)) {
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

export function isHeadless(spec: Data | undefined): boolean {
  return dataAt(spec, 'clusterIP') === 'None';
}

/** Whether the Service takes traffic from outside the cluster. */
export function isExposed(spec: Data): boolean {
  return hasNodePorts(spec) || (hasAddress(spec) && listAt(spec, 'externalIPs').length > 0);
}

/** The fields that only some types of Service have. */
const FIELDS_BY_TYPE: readonly [hasThem: (spec: Data) => boolean, names: string[]][] = [
  [hasAddress, ['clusterIP', 'clusterIPs']],
  [isExposed, ['externalTrafficPolicy']],
  [(spec) => dataAt(spec, 'type') === 'LoadBalancer', ['allocateLoadBalancerNodePorts', 'loadBalancerClass']],
];

/** The server clears such a field when the type changes, unless the same write changes the field. */
function dropFieldsOfFormerType(spec: DataMap, former: Data): void {
  for (const [hasThem, names] of FIELDS_BY_TYPE) {
    if (!hasThem(former) || hasThem(spec)) continue;
    for (const name of names) if (isSame(spec[name], dataAt(former, name))) delete spec[name];
  }
}

function keepAddress(spec: DataMap, path: ObjectPath, former: Data): void {
  if (!hasAddress(former) || !hasAddress(spec)) return;
  const [old, wanted] = [textAt(former, 'clusterIP'), textAt(spec, 'clusterIP')];
  if (!wanted) {
    if (old) spec.clusterIP = old;
    return;
  }
  // Where the server chose the address, a manifest that names one may well name that one.
  if (wanted === old || (!old && !isHeadless(spec))) return;
  const change = isHeadless(spec) ? 'become None' : 'change';
  throw new Refused(
    { cause: 'address', path: fieldPath(path, 'clusterIP') },
    `cannot ${change} in a Service that exists`,
  );
}

function hasAddress(spec: Data): boolean {
  return dataAt(spec, 'type') !== 'ExternalName';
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
