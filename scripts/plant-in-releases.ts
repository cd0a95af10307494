// Repeats one entry in the values of some of a repository's releases, in memory only, and says whether each repeat is
// reported on the line where it was planted.
// Usage: npx tsx scripts/plant-in-releases.ts REPOSITORY [--count N] [--seed TEXT]
import { createHash } from 'node:crypto';
import { parseArgs } from 'node:util';
import { relative, resolve } from 'pathe';
import { EditedFiles } from '../server/src/base/edited-files';
import { Ownership } from '../server/src/base/origin';
import { PathSet } from '../server/src/base/paths';
import type { SourceSpan } from '../server/src/base/span';
import { openWorkspaces } from '../server/src/cli/selection';
import { createCaches, textOf } from '../server/src/deployment/context';
import { renderDeployment } from '../server/src/deployment/render';
import { listsOf, type Rendering } from '../server/src/deployment/rendering';
import { createHost } from '../server/src/host/host';

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: { count: { type: 'string', default: '20' }, seed: { type: 'string', default: '1' } },
});

async function main(root: string): Promise<void> {
  const host = { ...createHost(), workingFolder: root };
  const [{ worklist, scope }] = await openWorkspaces(host, createCaches(host), { paths: ['.'] });
  await worklist.discoverAll(scope);
  const { context } = worklist;
  const releases = worklist.graph.nodes
    .map(({ deployment }) => deployment)
    .filter(({ tool, source }) => tool !== 'helm' && source.kind === 'chart' && source.chart);
  let [planted, found] = [0, 0];
  for (const deployment of shuffled(releases, ({ id }) => id)) {
    if (planted === Number(options.count)) break;
    const keys = (await renderDeployment(context, deployment)).renderings.flatMap(listUsersKeys);
    const [key] = shuffled(keys, ({ start }) => String(start));
    const plant = key && repeatEntry(textOf(context, key.file), key.start);
    if (!plant) continue;
    const fork = worklist.fork(new EditedFiles(context.files, [[key.file, plant.text]]), () => [key.file]);
    fork.edited([key.file], 'keep');
    const [item] = await fork.checkAll(new PathSet([key.file]), ({ id }) => id === deployment.id);
    const findings = (item && fork.resultOf(item)?.findings) ?? [];
    const finding = findings.find(({ at, problem }) => !problem && at.file === key.file && at.start === plant.offset);
    planted++;
    found += Number(finding !== undefined);
    console.log(`${finding?.code ?? 'MISSED'}\t${deployment.name}\t${relative(root, key.file)}`);
  }
  console.log(`${found} of ${planted} are found on their line.`);
  process.exitCode = found === planted ? 0 : 1;
}

function shuffled<Item>(items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  const rank = (item: Item): string =>
    createHash('sha1')
      .update(options.seed + nameOf(item))
      .digest('hex');
  return items.toSorted((a, b) => rank(a).localeCompare(rank(b)));
}

/** Where the user's values give a keyed list of the render a key. */
function listUsersKeys(rendering: Rendering): SourceSpan[] {
  return (rendering.from.kind === 'chart' ? rendering.resources : [])
    .flatMap((resource) =>
      listsOf(rendering, resource)
        .filter(({ entryType }) => entryType === 'EnvVar')
        .flatMap(({ entries }) => entries.map(({ keyNode }) => resource.source.originOf(keyNode))),
    )
    .filter(({ ownership, precision }) => ownership === Ownership.user && precision === 'exact');
}

/** Writes the list entry or the pair that starts on a line once more. `offset` is the same place in the copy. */
function repeatEntry(text: string, offset: number): { text: string; offset: number } | undefined {
  const start = text.lastIndexOf('\n', offset) + 1;
  const [entry] = /^( *)\S[^\n&]*\n(?:\1 +[^\n&]*\n)*/.exec(text.slice(start)) ?? [];
  const startsEntry = /^ *(- name: +)?$/.test(text.slice(start, offset));
  if (!entry || !startsEntry) return undefined;
  return { text: text.slice(0, start) + entry + text.slice(start), offset: offset + entry.length };
}

void main(resolve(positionals[0] ?? '.'));
