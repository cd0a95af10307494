// Prints the table of keyed lists for the CRDs in a folder, which has one subfolder for each project and release:
//   npx tsx scripts/generate-custom-table.ts FOLDER > server/src/kube/schema/custom.json
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { textAt, type Data } from '../server/src/kube/data';
import { outlinesOfCrd, type Outline } from '../server/src/kube/schema/outline';
import { onlyKeyedLists } from './only-keyed-lists';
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
