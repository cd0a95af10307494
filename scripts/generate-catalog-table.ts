// Prints the table of keyed lists for the kinds in a checkout of github.com/datreeio/CRDs-catalog:
//   npx tsx scripts/generate-catalog-table.ts FOLDER COMMIT > server/src/kube/schema/catalog.json
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../server/src/base/group';
import type { Data } from '../server/src/kube/data';
import { outlineOf, withoutStatus } from '../server/src/kube/schema/outline';
import { onlyKeyedLists } from './only-keyed-lists';
import { printTable } from './table-json';

const [folder, commit] = process.argv.slice(2);
if (!folder || !commit) {
  console.error('usage: generate-catalog-table.ts FOLDER COMMIT');
  process.exit(2);
}

const kinds = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .sort()
  .flatMap((file) => {
    // The catalog names its files by the kind in lower case. Its folder `openshift` holds no CRDs.
    const [, group, kind, version] = /^([^/\\]+\.[^/\\]+)[/\\](\w+)_(v\w+)\.json$/.exec(file) ?? [];
    const schema = group ? (JSON.parse(readFileSync(join(folder, file), 'utf8')) as Data) : undefined;
    const fields = Object.entries(outlineOf(withoutStatus(schema))?.fields ?? {}).filter(
      ([name]) => name !== 'metadata',
    );
    const lists = onlyKeyedLists({ fields: Object.fromEntries(fields) });
    return lists ? { name: `${group}/${version}/${kind}`, lists } : [];
  });

// Kinds with the same lists share a line.
const alike = [...groupBy(kinds, ({ lists }) => JSON.stringify(lists)).values()];
printTable({
  source: `datreeio/CRDs-catalog ${commit}`,
  licence: readFileSync(join(folder, 'LICENSE'), 'utf8').trim(),
  kinds: new Map(alike.map((group) => [group.map(({ name }) => name).join(' '), group[0].lists])),
});
