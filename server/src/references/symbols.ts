import type { Resource } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import { fieldOf, itemsAt, stringAt } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import { link, type Query } from './links';
import { definitionsIn, referenceAt, type NameDefinition, type Lookup, type Occurrence } from './occurrence';
import { mergePodPatches, mergeServicePatches } from './patches';
import { occurrencesInPod, podsIn, type Pod } from './pods';
import { portUsesIn, protocolOf, type PortUse } from './port-users';
import { selectorOf, selectsAll } from './selector';
import { servicesIn, type IndexedService } from './services';

/** The definitions and references of each name, among resources that deploy together. */
export type SymbolIndex = ReadonlyMap<string, readonly Occurrence[]>;

export function symbolsIn(table: SchemaTable, resources: readonly Resource[]): SymbolIndex {
  const allPods = resources.flatMap((resource) => podsIn(table, resource));
  const allServices = resources.flatMap((resource) => servicesIn(table, resource));
  const pods = mergePodPatches(allPods);
  const patched = mergeServicePatches(allServices);
  const services = allServices.filter((service) => !patched.has(service));
  const podsBehind = podsByService(services, pods);

  const occurrences = [
    ...allPods.flatMap(occurrencesInPod),
    ...allServices.flatMap((service) =>
      occurrencesInService(service, (patched.get(service) ?? [service]).flatMap(podsBehind)),
    ),
    ...portUsesIn(resources).flatMap((uses) => collectReferences(uses, { pods, services, podsBehind })),
  ];
  return groupBy(occurrences, ({ name }) => name);
}

interface Targets {
  readonly pods: readonly Pod[];
  readonly services: readonly IndexedService[];
  podsBehind(service: IndexedService): Pod[];
}

function podsByService(services: readonly IndexedService[], pods: readonly Pod[]): Targets['podsBehind'] {
  const queries = new Map<IndexedService, Query>();
  for (const service of services) {
    const { resource: from, selector } = service;
    if (selector.size > 0) queries.set(service, { from, namespaces: 'own', wants: selectorOf(selector) });
  }
  const selected = link([...queries.values()], pods);
  return (service) => {
    const query = queries.get(service);
    return (query && selected.get(query)) ?? [];
  };
}

function occurrencesInService({ resource, ports }: IndexedService, pods: readonly Pod[]): Occurrence[] {
  const targetPorts = itemsAt(resource.root, 'spec', 'ports').flatMap((port) =>
    referenceAt(
      resource,
      fieldOf(port, 'targetPort'),
      pods.map((pod) => trafficLookup(pod, protocolOf(port))),
    ),
  );
  return [...definitionsIn(ports), ...targetPorts];
}

/** Traffic goes to the first port of its name and protocol, in a main container or else in a sidecar. */
function trafficLookup({ spec, ports }: Pod, protocol: string): Lookup {
  const admits = ({ entry, container, scope }: NameDefinition): boolean => {
    const isInit = scope === ports && itemsAt(spec, 'initContainers').some((init) => init === container);
    return protocolOf(entry) === protocol && (!isInit || stringAt(container, 'restartPolicy') === 'Always');
  };
  return { scope: ports, takes: 'first', admits };
}

function collectReferences(all: readonly PortUse[], { pods, services, podsBehind }: Targets): Occurrence[] {
  const uses = all.filter(({ port }) => stringAt(port));
  const queriesOf = (some: readonly PortUse[]): Query[] => [...new Set(some.flatMap(({ queries }) => queries))];
  const pickedPods = link(queriesOf(uses.filter(({ of }) => of === 'pod')), pods);
  const pickedServices = link(queriesOf(uses.filter(({ of }) => of !== 'pod')), services);

  const lookupsOf = ({ of, protocol }: PortUse, query: Query): Lookup[] => {
    const picked = pickedServices.get(query) ?? [];
    if (of === 'service') return picked.map(({ ports }) => ({ scope: ports, takes: 'first' }));
    // A monitor scrapes every port of the name.
    return (of === 'pod' ? (pickedPods.get(query) ?? []) : picked.flatMap(podsBehind)).map((pod) =>
      protocol ? trafficLookup(pod, protocol) : { scope: pod.ports, takes: 'all' },
    );
  };
  return uses.flatMap((use) => {
    const [first] = use.queries;
    const isCatchAll = use.queries.some(({ wants }) => !('name' in wants) && selectsAll(wants));
    const lookups = use.queries.flatMap((query) => lookupsOf(use, query));
    return first ? referenceAt(first.from, use.port, lookups).map((reference) => ({ ...reference, isCatchAll })) : [];
  });
}
