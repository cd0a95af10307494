// Prints the table of keyed lists for the CRDs in a folder, which has one subfolder for each project and release:
//   npx tsx scripts/generate-custom-table.ts FOLDER > server/src/kube/schema/custom.json
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { textAt, type Data } from '../server/src/kube/data';
import { outlinesOfCrd, type Outline } from '../server/src/kube/schema/outline';
import { printTable } from './table-json';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: generate-custom-table.ts FOLDER');
  process.exit(2);
}

const crds = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.ya?ml$/.test(file))
  .flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')).map((each) => each.toJS() as Data))
  .filter((object) => textAt(object, 'kind') === 'CustomResourceDefinition');

const kinds = new Map<string, Outline>();
for (const crd of crds) {
  for (const [version, outline] of outlinesOfCrd(crd)) {
    const lists = onlyKeyedLists(outline);
    if (lists) kinds.set(`${textAt(crd, 'spec', 'group')}/${version} ${textAt(crd, 'spec', 'names', 'kind')}`, lists);
  }
}
printTable({ sources: readdirSync(folder).sort(), kinds });

/** The paths that lead to keyed lists, their keys, and the defaults of those keys. */
function onlyKeyedLists(outline: Outline | undefined, keysOfHolder: readonly string[] = []): Outline | undefined {
  if (!outline) return undefined;
  const fields = Object.entries(outline.fields ?? {})
    .map(([name, field]) => [name, onlyKeyedLists(field)] as const)
    .filter(([, field]) => field);
  const defaults = Object.entries(outline.defaults ?? {}).filter(([name]) => keysOfHolder.includes(name));
  const kept = {
    fields: fields.length > 0 ? Object.fromEntries(fields) : undefined,
    values: onlyKeyedLists(outline.values),
    items: onlyKeyedLists(outline.items, outline.mapKeys),
    mapKeys: outline.mapKeys,
    defaults: defaults.length > 0 ? Object.fromEntries(defaults) : undefined,
  };
  return Object.values(kept).some(Boolean) ? (kept as Outline) : undefined;
}
