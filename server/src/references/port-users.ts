import { groupOf, type Resource } from '../kube/resource';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { namespaceOf, type Query } from './links';
import { labelSelectorIn, labelsIn, selects, selectsAll, type Selector } from './selector';

/** A field that may name a port of other objects. */
export interface PortUse {
  readonly port: YamlNode | undefined;
  /** Whose port: of the pods or the Services that the queries pick, or of the pods behind those Services. */
  readonly of: 'pod' | 'service' | 'pod-behind-service';
  readonly queries: readonly Query[];
  /** Set where only a port of this protocol is meant. */
  readonly protocol?: string;
}

/** The namespaces that a selector picks. */
type NamespaceFinder = (selector: Selector) => Query['namespaces'];

/** How each kind names the ports of others. A Service's own `targetPort` is not among these. */
const USERS = new Map<string, (resource: Resource, findNamespaces: NamespaceFinder) => PortUse[]>([
  ['networking.k8s.io/Ingress', ingressUses],
  ['extensions/Ingress', ingressUses],
  ['networking.k8s.io/NetworkPolicy', networkPolicyUses],
  ['extensions/NetworkPolicy', networkPolicyUses],
  ['/Endpoints', endpointsUses],
  ['discovery.k8s.io/EndpointSlice', endpointSliceUses],
  ['route.openshift.io/Route', routeUses],
  ['monitoring.coreos.com/ServiceMonitor', serviceMonitorUses],
  ['monitoring.coreos.com/PodMonitor', podMonitorUses],
  ['monitoring.coreos.com/Prometheus', alertmanagerUses],
]);

/** The uses among some resources, in one list for each kind of user. */
export function portUsesIn(resources: readonly Resource[]): PortUse[][] {
  const findNamespaces = createNamespaceFinder(resources);
  return [...new Set(USERS.values())].map((usesIn) =>
    resources
      .filter(({ apiVersion, kind }) => USERS.get(`${groupOf(apiVersion)}/${kind}`) === usesIn)
      .flatMap((resource) => usesIn(resource, findNamespaces)),
  );
}

function ingressUses(ingress: Resource): PortUse[] {
  const spec = fieldOf(ingress.root, 'spec');
  const paths = itemsAt(spec, 'rules').flatMap((rule) => itemsAt(rule, 'http', 'paths'));
  const backends = [fieldOf(spec, 'defaultBackend'), ...[spec, ...paths].map((holder) => fieldOf(holder, 'backend'))];
  return backends.flatMap((backend) => [
    ...namedServiceUse(ingress, stringAt(backend, 'service', 'name'), fieldOf(backend, 'service', 'port', 'name')),
    ...namedServiceUse(ingress, stringAt(backend, 'serviceName'), fieldOf(backend, 'servicePort')),
  ]);
}

function endpointsUses(endpoints: Resource): PortUse[] {
  const ports = itemsAt(endpoints.root, 'subsets').flatMap((subset) => itemsAt(subset, 'ports'));
  return ports.flatMap((port) => namedServiceUse(endpoints, endpoints.name, fieldOf(port, 'name')));
}

function endpointSliceUses(slice: Resource): PortUse[] {
  const service = stringAt(slice.root, 'metadata', 'labels', 'kubernetes.io/service-name');
  return itemsAt(slice.root, 'ports').flatMap((port) => namedServiceUse(slice, service, fieldOf(port, 'name')));
}

function routeUses(route: Resource): PortUse[] {
  const spec = fieldOf(route.root, 'spec');
  return [fieldOf(spec, 'to'), ...itemsAt(spec, 'alternateBackends')].flatMap((backend) =>
    namedServiceUse(route, stringAt(backend, 'name'), fieldOf(spec, 'port', 'targetPort')),
  );
}

function alertmanagerUses(prometheus: Resource): PortUse[] {
  return itemsAt(prometheus.root, 'spec', 'alerting', 'alertmanagers').flatMap((service) =>
    namedServiceUse(prometheus, stringAt(service, 'name'), fieldOf(service, 'port'), stringAt(service, 'namespace')),
  );
}

function namedServiceUse(
  from: Resource,
  name: string | undefined,
  port: YamlNode | undefined,
  namespace?: string,
): PortUse[] {
  if (!name) return [];
  return [{ port, of: 'service', queries: [{ from, namespaces: namespace ? [namespace] : 'own', wants: { name } }] }];
}

function serviceMonitorUses(monitor: Resource): PortUse[] {
  const queries = [monitorQuery(monitor)];
  return itemsAt(monitor.root, 'spec', 'endpoints').flatMap((endpoint): PortUse[] => [
    { port: fieldOf(endpoint, 'port'), of: 'service', queries },
    { port: fieldOf(endpoint, 'targetPort'), of: 'pod-behind-service', queries },
  ]);
}

function podMonitorUses(monitor: Resource): PortUse[] {
  const queries = [monitorQuery(monitor)];
  return itemsAt(monitor.root, 'spec', 'podMetricsEndpoints').flatMap((endpoint) =>
    ['port', 'targetPort'].map((field): PortUse => ({ port: fieldOf(endpoint, field), of: 'pod', queries })),
  );
}

function monitorQuery(from: Resource): Query {
  const spec = fieldOf(from.root, 'spec');
  const names = itemsAt(spec, 'namespaceSelector', 'matchNames').flatMap((name) => stringAt(name) ?? []);
  const named = names.length > 0 ? names : 'own';
  const namespaces = scalarAt(spec, 'namespaceSelector', 'any') === true ? 'any' : named;
  return { from, namespaces, wants: labelSelectorIn(fieldOf(spec, 'selector')) };
}

/** A port is one of the pod that receives the traffic: the policy's own for ingress, a peer for egress. */
function networkPolicyUses(from: Resource, findNamespaces: NamespaceFinder): PortUse[] {
  const spec = fieldOf(from.root, 'spec');
  const podsOf = (peer: YamlNode | undefined): Query => {
    const selector = fieldOf(peer, 'namespaceSelector');
    const namespaces = selector?.kind === 'mapping' ? findNamespaces(labelSelectorIn(selector)) : 'own';
    return { from, namespaces, wants: labelSelectorIn(fieldOf(peer, 'podSelector')) };
  };
  const peersOf = (rule: YamlNode): Query[] => {
    const peers = itemsAt(rule, 'to');
    if (peers.length === 0) return [{ ...podsOf(undefined), namespaces: 'any' }];
    return peers.filter((peer) => !fieldOf(peer, 'ipBlock')).map(podsOf);
  };
  const usesIn = (rule: YamlNode, queries: Query[]): PortUse[] =>
    itemsAt(rule, 'ports').map((entry) => ({
      port: fieldOf(entry, 'port'),
      of: 'pod',
      queries,
      protocol: protocolOf(entry),
    }));
  return [
    ...itemsAt(spec, 'ingress').flatMap((rule) => usesIn(rule, [podsOf(spec)])),
    ...itemsAt(spec, 'egress').flatMap((rule) => usesIn(rule, peersOf(rule))),
  ];
}

export function protocolOf(port: YamlNode): string {
  return stringAt(port, 'protocol') || 'TCP';
}

/** Every namespace has its name as a label, and those with a Namespace object here have more. */
function createNamespaceFinder(resources: readonly Resource[]): NamespaceFinder {
  const labelsByName = new Map(resources.map((resource) => [namespaceOf(resource), labelsIn(undefined)]));
  for (const { kind, name, root } of resources) {
    if (kind === 'Namespace') labelsByName.set(name, labelsIn(fieldOf(root, 'metadata', 'labels')));
  }
  const namespaces = [...labelsByName].map(([name, labels]) => ({
    name,
    labels: new Map(labels).set('kubernetes.io/metadata.name', name),
  }));
  return (selector) =>
    selectsAll(selector) ? 'any' : namespaces.filter(({ labels }) => selects(selector, labels)).map(({ name }) => name);
}
