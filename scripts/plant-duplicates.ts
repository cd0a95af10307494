// Repeats list entries and mapping keys in the values and templates of every chart below a folder, one at a time and
// in memory only, and counts how often the repeat's origin is the line on which it was planted.
// Usage: npx tsx scripts/plant-duplicates.ts FOLDER [--every N]
import { parseArgs } from 'node:util';
import { relative, resolve } from 'pathe';
import { createDisk } from '../server/src/host/disk';
import { HelmCache, renderChart, type HelmRender } from '../server/src/helm/render';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { writtenChildren, type YamlNode } from '../server/src/syntax/yaml/tree';
import { EditedFiles } from '../server/src/base/edited-files';
import type { Files } from '../server/src/base/files';
import { noReads, recordingFiles } from '../server/src/base/reads';
import type { Origin } from '../server/src/base/origin';
import { chartsBelow } from './chart-corpus';

/** The name shows where a plant came out, whatever its origin claims. */
const MARK = 'PLANTED_TWICE';
const PLANTS_OF_EACH_KIND = 3;

/** `change` writes the mark twice, into the line that `line` matched. */
const KINDS: { name: string; files: RegExp; line: RegExp; change(line: string, indent: string): string }[] = [
  {
    name: 'entry in values',
    files: /\/values\.yaml$/,
    line: /^( *)\w*(?:[eE]nv|Envs|EnvVars|[pP]orts|Volumes): *\[\] *$/gm,
    change: (line, indent) => line.replace('[]', '') + twoEntries(indent),
  },
  {
    name: 'entry in a string in values',
    files: /\/values\.yaml$/,
    line: /^( *)extra\w*(?:Env|Envs|EnvVars|Volumes): *(?:\[\]|""|\|) *$/gm,
    change: (line, indent) => line.replace(/:.*/, ': |') + twoEntries(`${indent}  `),
  },
  {
    name: 'key in values',
    files: /\/values\.yaml$/,
    line: /^( *)\w*(?:[eE]nv|EnvVars|[lL]abels|[aA]nnotations): *\{\} *$/gm,
    change: (line, indent) => line.replace('{}', '') + `\n${indent}  ${MARK}: x`.repeat(2),
  },
  {
    name: 'entry in a template',
    files: /\/templates\/.*\.ya?ml$/,
    line: /^( *)- name: .*$/gm,
    change: (line, indent) => `${indent}- name: ${MARK}\n`.repeat(2) + line,
  },
  {
    name: 'entry or key in a helper',
    files: /\/templates\/.*\.tpl$/,
    line: /^( *)(?:- name|app[\w./-]*): .*$/gm,
    change: (line, indent) =>
      line + `\n${indent}${line.includes('- name') ? `- name: ${MARK}` : `${MARK}: x`}`.repeat(2),
  },
];

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' } },
});
const root = resolve(positionals[0] ?? '.');
const cache = new HelmCache(new DocumentCache());
const tally = Object.fromEntries(KINDS.map(({ name }) => [name, { rendered: 0, onTheLine: 0, exact: 0 }]));

for (const chart of chartsBelow(root).filter((_, index) => index % Number(options.every) === 0)) plantIn(chart);
console.table(tally);

/** They differ, since some charts pass their lists through `uniq`. */
function twoEntries(indent: string): string {
  return ['first', 'second'].map((value) => `\n${indent}- name: ${MARK}\n${indent}  value: ${value}`).join('');
}

function plantIn(chart: string): void {
  const [disk, reads] = [createDisk(), noReads()];
  const render = (files: Files): HelmRender => renderChart(cache, files, { chart, values: [], mode: 'lenient' });
  render(recordingFiles(disk, reads));
  for (const kind of KINDS) {
    const places = [...reads.contents]
      .filter((file) => kind.files.test(file) && !relative(chart, file).startsWith('charts/'))
      .flatMap((file) => Array.from(disk.text(file)?.matchAll(kind.line) ?? [], (match) => ({ file, match })));
    const stride = Math.ceil(places.length / PLANTS_OF_EACH_KIND);
    for (const { file, match } of places.filter((_, index) => index % stride === 0)) {
      const { input, index, 0: line, 1: indent = '' } = match;
      const text = input.slice(0, index) + kind.change(line, indent) + input.slice(index + line.length);
      const origins = originsOfMark(render(new EditedFiles(disk, [[file, text]])));
      // A plant in a branch that is off does not come out.
      if (origins.length === 0) continue;
      const isAt = (offset: number) => (origin: Origin) => origin.file === file && origin.start === offset;
      const [isFirst, isSecond] = [isAt(text.indexOf(MARK)), isAt(text.lastIndexOf(MARK))];
      const isOnLine = origins.some(isSecond) && origins.every((origin) => isFirst(origin) || isSecond(origin));
      const counts = tally[kind.name]!;
      counts.rendered++;
      if (isOnLine) counts.onTheLine++;
      if (isOnLine && origins.every(({ precision }) => precision === 'exact')) counts.exact++;
      if (!isOnLine) console.log(`${kind.name}: ${relative(root, file)}: ${line.trim()}`);
    }
  }
}

function originsOfMark({ documents }: HelmRender): Origin[] {
  const marksIn = (node: YamlNode): YamlNode[] =>
    node.kind === 'scalar' && node.value === MARK ? [node] : writtenChildren(node).flatMap(marksIn);
  return documents.flatMap((traced) => {
    const { root, text } = traced.document;
    return root && text.includes(MARK) ? marksIn(root).map((node) => traced.originOf(node)) : [];
  });
}
