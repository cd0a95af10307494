import type { Resource } from '../kube/resource';
import type { SchemaTable, Shape } from '../kube/shape';
import { fieldOf, itemsAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import type { LinkTarget } from './links';
import {
  definitionsIn,
  referenceAt,
  createScope,
  variablesAt,
  type NameDefinition,
  type Occurrence,
  type NameScope,
} from './occurrence';
import { labelsIn } from './selector';

/** A pod or a pod template. */
export interface Pod extends LinkTarget {
  readonly spec: YamlNode;
  readonly ports: NameScope;
  readonly volumes: NameScope;
  readonly containers: readonly Container[];
}

interface Container {
  readonly node: YamlNode;
  readonly env: NameScope;
}

export function podsIn(table: SchemaTable, resource: Resource): Pod[] {
  const walk = (
    node: YamlNode,
    shape: Shape | undefined,
    parent: YamlNode | undefined,
    claims: readonly YamlNode[],
  ): Pod[] => {
    if (!shape || node.kind === 'scalar') return [];
    if (node.kind === 'sequence') return node.items.flatMap((item) => walk(item, shape.items, undefined, claims));
    if (shape.type === 'PodSpec') return [indexPod(resource, node, shape, parent, claims)];
    if (shape.type === 'StatefulSetSpec') claims = itemsAt(node, 'volumeClaimTemplates');
    return node.pairs.flatMap(({ name, value }) => walk(value, shape.fields?.get(name) ?? shape.values, node, claims));
  };
  return walk(resource.root, table(resource.apiVersion, resource.kind).shape, undefined, []);
}

function indexPod(
  resource: Resource,
  spec: YamlNode,
  shape: Shape,
  template: YamlNode | undefined,
  claims: readonly YamlNode[],
): Pod {
  const nodes = [...(shape.fields ?? [])]
    .filter(([, { items }]) => items?.type === 'Container' || items?.type === 'EphemeralContainer')
    // A name is looked up among the main containers first.
    .sort(([a], [b]) => Number(b === 'containers') - Number(a === 'containers'))
    .flatMap(([field]) => itemsAt(spec, field));
  const ports = nodes.flatMap((container) => itemsAt(container, 'ports').map((entry) => ({ entry, container })));
  // A claim template takes the place of a volume of the same name.
  const volumes = [...claims.flatMap((claim) => fieldOf(claim, 'metadata') ?? []), ...itemsAt(spec, 'volumes')];
  // An operator's resource, such as a Prometheus, has the fields of a pod in its own spec.
  const isOperated = template === resource.root && resource.kind !== 'Pod';
  return {
    resource,
    spec,
    labels: labelsIn(isOperated ? fieldOf(spec, 'podMetadata', 'labels') : fieldOf(template, 'metadata', 'labels')),
    ports: createScope('container-port', resource, ports),
    volumes: createScope(
      'volume',
      resource,
      volumes.map((entry) => ({ entry })),
    ),
    containers: nodes.map((node) => ({
      node,
      env: createScope(
        'env',
        resource,
        itemsAt(node, 'env').map((entry) => ({ entry })),
      ),
    })),
  };
}

/** The names that a pod defines, and its own uses of them. */
export function occurrencesInPod(pod: Pod): Occurrence[] {
  const mounts = [pod.spec, ...pod.containers.map(({ node }) => node)].flatMap((holder) => [
    ...[...itemsAt(holder, 'volumeMounts'), ...itemsAt(holder, 'volumeDevices')].map((mount) => fieldOf(mount, 'name')),
    ...itemsAt(holder, 'env').map((variable) => fieldOf(variable, 'valueFrom', 'fileKeyRef', 'volumeName')),
  ]);
  return [
    ...definitionsIn(pod.ports),
    ...definitionsIn(pod.volumes),
    ...mounts.flatMap((name) => referenceAt(pod.resource, name, [{ scope: pod.volumes, takes: 'first' }])),
    ...pod.containers.flatMap((container) => [...portUses(pod, container.node), ...variables(pod.resource, container)]),
  ];
}

const PROBES = ['startupProbe', 'livenessProbe', 'readinessProbe'];

/** A probe or a hook names a port of its own container. */
function portUses({ resource, ports }: Pod, container: YamlNode): Occurrence[] {
  const admits = (port: NameDefinition): boolean =>
    port.scope === ports
      ? port.container === container
      : stringAt(port.container, 'name') === stringAt(container, 'name');
  const hooks = ['postStart', 'preStop'].map((hook) => fieldOf(container, 'lifecycle', hook));
  return [...PROBES.map((probe) => fieldOf(container, probe)), ...hooks]
    .flatMap((handler) => [fieldOf(handler, 'httpGet', 'port'), fieldOf(handler, 'tcpSocket', 'port')])
    .flatMap((port) => referenceAt(resource, port, [{ scope: ports, takes: 'first', admits }]));
}

/** A variable's value sees the variables above it. Everything else sees them all, and the last of a name wins. */
function variables(resource: Resource, { node, env }: Container): Occurrence[] {
  const inValues = itemsAt(node, 'env').flatMap((entry, index) => {
    const admits = ({ scope, position }: NameDefinition): boolean => scope !== env || position < index;
    return variablesAt(resource, fieldOf(entry, 'value'), { scope: env, takes: 'last', admits });
  });
  const elsewhere = [
    ...itemsAt(node, 'command'),
    ...itemsAt(node, 'args'),
    ...PROBES.flatMap((probe) => itemsAt(node, probe, 'exec', 'command')),
    ...itemsAt(node, 'volumeMounts').map((mount) => fieldOf(mount, 'subPathExpr')),
  ].flatMap((text) => variablesAt(resource, text, { scope: env, takes: 'last' }));
  return [...definitionsIn(env), ...inValues, ...elsewhere];
}
