// Prints the table of built-in keyed lists, from the OpenAPI of the API server that KUBECONFIG names:
//   eval "$(ALL_APIS=1 PORT=17443 scripts/cluster up)"
//   npx tsx scripts/generate-built-in-table.ts > server/src/kube/schema/built-in.json
import { execFileSync } from 'node:child_process';
import { dataAt, listAt, mapAt, textAt, type Data, type DataMap } from '../server/src/kube/data';
import { outlineOf, withoutStatus, type Outline } from '../server/src/kube/schema/outline';
import { printTable } from './table-json';

const schemas = readSchemas();
const types = outlinesThatMatter();
const kinds = [...schemas].flatMap(([type, schema]) =>
  listAt(schema, 'x-kubernetes-group-version-kind')
    .filter(() => types.get(type)?.fields?.metadata)
    .map((kind) => ({ type, ...(kind as { group: string; version: string; kind: string }) })),
);
// A kind with nothing but `metadata` needs no entry: its group says that it is built in.
const listed = kinds.filter(({ type }) => Object.keys(types.get(type)?.fields ?? {}).length > 1);
const used = new Set(listed.map(({ type }) => type));
for (const type of used) for (const ref of refsIn(types.get(type))) used.add(ref);

printTable({
  kubernetesVersion: textAt(get('/version'), 'gitVersion')?.slice(1),
  groups: [...new Set(kinds.map(({ group }) => group))].sort(),
  kinds: new Map(listed.map(({ group, version, kind, type }) => [`${group && `${group}/`}${version} ${kind}`, type])),
  types: new Map([...used].map((type) => [type, types.get(type)])),
});

function get(path: string): Data {
  return JSON.parse(execFileSync('kubectl', ['get', '--raw', path], { encoding: 'utf8', maxBuffer: 2 ** 26 }));
}

/** Every schema of the server's own API groups, by names such as `core.v1.Container`. */
function readSchemas(): Map<string, DataMap> {
  const crds = listAt(get('/apis/apiextensions.k8s.io/v1/customresourcedefinitions'), 'items');
  const customGroups = new Set(crds.map((crd) => textAt(crd, 'spec', 'group')));
  const paths = Object.keys(mapAt(get('/openapi/v3'), 'paths')).filter(
    (path) => /^(api|apis\/[^/]+)\/v[^/]+$/.test(path) && !customGroups.has(path.split('/')[1]),
  );
  const named = paths.flatMap((path) => Object.entries(mapAt(get(`/openapi/v3/${path}`), 'components', 'schemas')));
  return new Map(named.map(([name, schema]) => [typeName(name), withoutZeroDefaults(withoutStatus(schema))]));
}

function typeName(reference: string): string {
  return reference.split('.').slice(-3).join('.');
}

/** The server publishes the zero value of each required field as its default, which says nothing. */
function withoutZeroDefaults(schema: DataMap): DataMap {
  for (const property of Object.values(mapAt(schema, 'properties'))) {
    const value = dataAt(property, 'default');
    if (!value || typeof value === 'object') delete mapAt(property).default;
  }
  return schema;
}

/** The entries of keyed lists, and each type that holds anything of note, however deep. */
function outlinesThatMatter(): Map<string, Outline> {
  const outlines = new Map<string, Outline>();
  for (const schema of schemas.values()) {
    for (const property of Object.values(mapAt(schema, 'properties'))) {
      const entry = outlineOf(property, typeName);
      if (entry?.mapKeys && entry.items?.ref) outlines.set(entry.items.ref, {});
    }
  }
  const ifKept = (reference: string) => (outlines.has(typeName(reference)) ? typeName(reference) : undefined);
  for (let known = 0; known < outlines.size;) {
    known = outlines.size;
    for (const [type, schema] of schemas) {
      const outline = outlineOf(schema, ifKept);
      if (outline) outlines.set(type, outline);
    }
  }
  return outlines;
}

function refsIn(outline: Outline | undefined): string[] {
  if (!outline) return [];
  const children = [...Object.values(outline.fields ?? {}), outline.values, outline.items];
  return outline.ref ? [outline.ref] : children.flatMap(refsIn);
}
