import type { Resource } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import { fieldOf, itemsAt } from '../syntax/yaml/tree';
import type { LinkTarget } from './links';
import { createScope, type NameScope } from './occurrence';
import { labelsIn, type Labels } from './selector';

export interface IndexedService extends LinkTarget {
  readonly ports: NameScope;
  /** Empty where the Service selects no pod. */
  readonly selector: Labels;
}

export function servicesIn(table: SchemaTable, resource: Resource): IndexedService[] {
  const { apiVersion, kind, root } = resource;
  if (table(apiVersion, kind).shape.fields?.get('spec')?.type !== 'ServiceSpec') return [];
  const entries = itemsAt(root, 'spec', 'ports').map((entry) => ({ entry }));
  const labels = labelsIn(fieldOf(root, 'metadata', 'labels'));
  const selector = labelsIn(fieldOf(root, 'spec', 'selector'));
  return [{ resource, labels, selector, ports: createScope('service-port', resource, entries) }];
}
