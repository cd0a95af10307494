// Prints the table of field names, from a folder that holds the OpenAPI of each Kubernetes version:
//   for version in 1.17.5 1.18.8 ...; do
//     eval "$(SERVER=$version ALL_APIS=1 PORT=17443 scripts/cluster up)"
//     kubectl get --raw /openapi/v2 > FOLDER/$version.json
//     PORT=17443 scripts/cluster down
//   done
//   npx tsx scripts/generate-field-table.ts FOLDER > server/src/kube/schema/fields.json
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compareText } from '../server/src/base/order';
import { dataAt, listAt, mapAt, textAt, type Data, type DataMap } from '../server/src/kube/data';
import { printTable } from './table-json';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: generate-field-table.ts FOLDER');
  process.exit(2);
}

interface FieldRow {
  /** Empty for a scalar, `*` for anything, else a type's name, `[type]` for a list or `{}` for a map with free keys. */
  readonly form: string;
  /** The first minor version that has it. */
  readonly since: number;
}

const minorOf = (version: string): number => Number(version.split('.')[1]);
const versions = readdirSync(folder)
  .map((file) => basename(file, '.json'))
  .sort((a, b) => minorOf(a) - minorOf(b));
const types = new Map<string, Map<string, FieldRow>>();
const kinds = new Map<string, string>();
const clusterScoped = new Set<string>();

for (const version of versions) {
  const document = JSON.parse(readFileSync(join(folder, `${version}.json`), 'utf8')) as Data;
  addTypes(mapAt(document, 'definitions'), minorOf(version));
  addKinds(mapAt(document, 'paths'));
}
const used = new Set(kinds.values());
for (const type of used) for (const { form } of types.get(type)?.values() ?? []) used.add(typeIn(form));
const lines = printTypes([...used].filter((type) => types.has(type)));
printTable({
  versions,
  clusterScoped: [...clusterScoped].sort(),
  kinds: new Map([...kinds].map(([kind, type]) => [kind, lines.names.get(type)])),
  types: lines.types,
});

function typeName(reference: string): string {
  return reference.split('.').slice(-3).join('.');
}

function typeIn(form: string): string {
  return /[\w.]+/.exec(form)?.[0] ?? '';
}

/** A field stays when a later version drops it, or gives its holder another type. */
function addTypes(definitions: DataMap, minor: number): void {
  const formOf = (schema: Data | undefined): string => {
    const reference = textAt(schema, '$ref');
    const target = reference ? definitions[basename(reference)] : schema;
    if (reference && dataAt(target, 'properties')) return typeName(reference);
    const type = textAt(target, 'type');
    if (type === 'array') return `[${typeIn(formOf(dataAt(target, 'items')))}]`;
    if (type === 'object' && !reference) return `{${typeIn(formOf(dataAt(target, 'additionalProperties')))}}`;
    return type === undefined || type === 'object' ? '*' : '';
  };
  const renamed: [string, string][] = [];
  for (const [reference, schema] of Object.entries(definitions)) {
    const fields = types.get(typeName(reference)) ?? new Map<string, FieldRow>();
    types.set(typeName(reference), fields);
    for (const [name, property] of Object.entries(mapAt(schema, 'properties'))) {
      // No deploy writes `status`.
      const form = name === 'status' && formOf(property) ? '*' : formOf(property);
      const former = fields.get(name);
      if (former && former.form !== form) renamed.push([typeIn(former.form), typeIn(form)]);
      fields.set(name, { form, since: former?.since ?? minor });
    }
  }
  for (const [former, current] of renamed) {
    for (const [name, { form, since }] of types.get(former) ?? []) {
      const known = types.get(current)?.get(name);
      types.get(current)?.set(name, { form: known?.form ?? form, since: Math.min(since, known?.since ?? since) });
    }
  }
}

/** The kinds that can be created and then read. */
function addKinds(paths: DataMap): void {
  for (const [path, operations] of Object.entries(paths)) {
    const [created, listed] = ['post', 'get'].map((verb) => dataAt(operations, verb, 'x-kubernetes-action'));
    if (created !== 'post' || listed !== 'list') continue;
    const { group, version, kind } = mapAt(operations, 'post', 'x-kubernetes-group-version-kind');
    const body = listAt(operations, 'post', 'parameters').find((parameter) => textAt(parameter, 'in') === 'body');
    kinds.set(`${group ? `${group}/` : ''}${version} ${kind}`, typeName(textAt(body, 'schema', '$ref') ?? ''));
    if (!path.includes('{namespace}')) clusterScoped.add(`${group}/${kind}`);
  }
}

/** A line for each type, under a short name. The versions of an API often have the same type, and then share one. */
function printTypes(all: readonly string[]): { names: Map<string, string>; types: Map<string, string> } {
  let names = new Map(all.map((type) => [type, type.replace(/.*\./, '')]));
  const lineOf = (type: string): string =>
    [...(types.get(type) ?? [])]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, { form, since }]) => {
        const isAdded = since > minorOf(versions[0]!);
        return (
          name + (form && `:${form.replace(/[\w.]+/, (inner) => names.get(inner)!)}`) + (isAdded ? `@${since}` : '')
        );
      })
      .join(' ');
  for (let count = 0; count < new Set(names.values()).size;) {
    count = new Set(names.values()).size;
    const variants = new Map<string, string[]>();
    const numbered = all.toSorted().map((type): [string, string] => {
      const short = type.replace(/.*\./, '');
      const known = [...new Set([...(variants.get(short) ?? []), lineOf(type)])];
      variants.set(short, known);
      const position = known.indexOf(lineOf(type));
      return [type, position === 0 ? short : `${short}.${position + 1}`];
    });
    names = new Map(numbered);
  }
  return { names, types: new Map(all.map((type) => [names.get(type)!, lineOf(type)])) };
}
