import type { Resource } from '../kube/resource';
import { variableUses } from '../kube/variables';
import { fieldOf, type Scalar, type YamlNode } from '../syntax/yaml/tree';
import { addTo } from '../base/group';

export type SymbolKind = 'container-port' | 'service-port' | 'env' | 'volume';

/** A place where a port, a variable or a volume is named. With aliases, one written scalar can be several. */
export type Occurrence = NameDefinition | NameReference;

interface WrittenName {
  readonly name: string;
  readonly resource: Resource;
  readonly scalar: Scalar;
  /** Set where the name is only a part of the scalar: which of its `$(NAME)`s of this name, out of how many. */
  readonly embedded?: { readonly index: number; readonly count: number };
}

export interface NameDefinition extends WrittenName {
  readonly role: 'definition';
  readonly scope: NameScope;
  /** The list entry that has the name. */
  readonly entry: YamlNode;
  /** Counts the definitions of the scope, in the order in which Kubernetes reads them. */
  readonly position: number;
  readonly container?: YamlNode;
}

export interface NameReference extends WrittenName {
  readonly role: 'reference';
  /** One for each place in which the name is looked up, such as each pod that a Service selects. */
  readonly lookups: readonly Lookup[];
  /** True where it applies to every pod or Service, rather than to those of one application. */
  readonly isCatchAll?: boolean;
}

/** Definitions whose names should differ: a container's variables, a pod's ports or volumes, a Service's ports. */
export interface NameScope {
  readonly kind: SymbolKind;
  readonly byName: ReadonlyMap<string, readonly NameDefinition[]>;
  /** The same list in a kustomize patch of this object, or in the object that this one patches. */
  readonly mergedWith: NameScope[];
}

export interface Lookup {
  readonly scope: NameScope;
  readonly takes: 'first' | 'last' | 'all';
  readonly admits?: (definition: NameDefinition) => boolean;
}

/** What a reference resolves to, or would with another name. */
export function resolve({ lookups, name: own }: NameReference, name = own): NameDefinition[] {
  return lookups.flatMap(({ scope, takes, admits = () => true }) =>
    withMerged(scope).flatMap(({ byName }) => {
      const named = byName.get(name) ?? [];
      if (takes === 'all') return named.filter(admits);
      return (takes === 'first' ? named.find(admits) : named.findLast(admits)) ?? [];
    }),
  );
}

export function withMerged(scope: NameScope): NameScope[] {
  return [scope, ...scope.mergedWith];
}

interface ScopeEntry {
  readonly entry: YamlNode;
  readonly container?: YamlNode;
}

/** The scope of some list entries, each of which has its name in `name`. */
export function createScope(kind: SymbolKind, resource: Resource, entries: readonly ScopeEntry[]): NameScope {
  const byName = new Map<string, NameDefinition[]>();
  const scope: NameScope = { kind, byName, mergedWith: [] };
  for (const [position, { entry, container }] of entries.entries()) {
    const [named] = nameIn(resource, fieldOf(entry, 'name'));
    if (named) addTo(byName, named.name, { ...named, role: 'definition', scope, entry, position, container });
  }
  return scope;
}

export function definitionsIn({ byName }: NameScope): NameDefinition[] {
  return [...byName.values()].flat();
}

/** The reference that a node is, if it is a name and not a number. */
export function referenceAt(
  resource: Resource,
  node: YamlNode | undefined,
  lookups: readonly Lookup[],
): NameReference[] {
  return nameIn(resource, node).map((named) => ({ ...named, role: 'reference', lookups }));
}

/** Each `$(NAME)` in a string. */
export function variablesAt(resource: Resource, node: YamlNode | undefined, lookup: Lookup): NameReference[] {
  return nameIn(resource, node).flatMap(({ name: text, scalar }) => {
    const counts = new Map<string, number>();
    for (const { name } of variableUses(text)) counts.set(name, (counts.get(name) ?? 0) + 1);
    const common = { role: 'reference', resource, scalar, lookups: [lookup] } as const;
    return [...counts].flatMap(([name, count]) =>
      Array.from({ length: count }, (_, index) => ({ ...common, name, embedded: { index, count } })),
    );
  });
}

function nameIn(resource: Resource, scalar: YamlNode | undefined): WrittenName[] {
  const isName = scalar?.kind === 'scalar' && typeof scalar.value === 'string' && scalar.value !== '';
  return isName ? [{ name: scalar.value, resource, scalar }] : [];
}
