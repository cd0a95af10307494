import { groupOf, type Resource } from '../kube/resource';
import { createSchemaTable } from '../kube/schema/table';
import type { SchemaTable } from '../kube/shape';
import { stringAt, toData, type Mapping } from '../syntax/yaml/tree';

type FindCrd = (group: string, kind: string) => Resource | undefined;

export function crdAmong(resources: readonly Resource[], group: string, kind: string): Resource | undefined {
  return resources.find(
    (resource) =>
      resource.kind === 'CustomResourceDefinition' &&
      stringAt(resource.root, 'spec', 'group') === group &&
      stringAt(resource.root, 'spec', 'names', 'kind') === kind,
  );
}

const shippedTable = createSchemaTable();
const tablesByCrd = new WeakMap<Mapping, SchemaTable>();

/** The table of keyed lists with local CRDs in it. A CRD is converted once, however many tables it is in. */
export function tableWith(findCrd: FindCrd): SchemaTable {
  const byKind = new Map<string, SchemaTable>();
  const tableFor = (crd: Resource | undefined): SchemaTable => {
    if (!crd) return shippedTable;
    const table = tablesByCrd.get(crd.root) ?? createSchemaTable(() => toData(crd.root));
    tablesByCrd.set(crd.root, table);
    return table;
  };
  return (apiVersion, kind) => {
    const shipped = shippedTable(apiVersion, kind);
    if (!shipped.isCustom) return shipped;
    const name = `${apiVersion} ${kind}`;
    const table = byKind.get(name) ?? tableFor(findCrd(groupOf(apiVersion), kind));
    byKind.set(name, table);
    return table(apiVersion, kind);
  };
}
