// Measures each row of docs/performance.md beside its peer, and prints the table.
//   npm run bench -- [--manifests FOLDER] [--charts FOLDER] [--repositories FOLDER] [GROUP]...
import { spawnSync } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { auditRows } from './audit';
import { chartRows } from './charts';
import { checkRows, fixRows, oneFileRows, scalingRows } from './check';
import { indexRows } from './chart-index';
import type { Row } from './measure';
import { releaseRows } from './releases';
import { repositoryRows } from './repositories';
import { manyFiles } from './samples';
import { searchRows } from './search';
import { editRows, enduranceRows, hoverRows, startRows } from './server';

async function main() {
  const { values, positionals } = parseArgs({
    options: {
      manifests: { type: 'string' },
      charts: { type: 'string', default: 'examples' },
      repositories: { type: 'string' },
    },
    allowPositionals: true,
  });
  const groups = {
    edit: editRows,
    start: startRows,
    hover: hoverRows,
    endurance: enduranceRows,
    check: () => checkRows(values.manifests ?? manyFiles(2000)),
    scaling: scalingRows,
    fixes: fixRows,
    file: oneFileRows,
    releases: releaseRows,
    repositories: () => repositoryRows(path.resolve(values.repositories ?? '.')),
    charts: () => chartRows(path.resolve(values.charts)),
    search: () => searchRows(path.resolve(values.charts)),
    index: indexRows,
    audit: auditRows,
  };
  // The audit's row starts and fills an API server, so it runs only by name.
  const usual = Object.keys(groups).filter(
    (name) => name !== 'audit' && (name !== 'repositories' || values.repositories),
  );
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}\n`);
  console.log('| Work | mergelint | Peer | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|---|');
  for (const name of positionals.length > 0 ? positionals : usual) {
    if (['releases', 'charts', 'search', 'index'].includes(name) && spawnSync('helm', ['version']).error)
      console.error('Charts are left out: helm is not on PATH.');
    else for await (const row of groups[name]()) console.log(lineOf(row));
  }
}

function lineOf({ work, ours, unit, peer, theirs, target }: Row): string {
  const figure = (value: number) =>
    `${value.toLocaleString('en', { maximumFractionDigits: value < 20 ? 1 : 0 })} ${unit}`;
  const verdict =
    target === undefined ? '' : `${Number(target.toFixed(2))}, ${ours / theirs <= target ? 'met' : '**missed**'}`;
  return `| ${[work, figure(ours), peer, figure(theirs), (ours / theirs).toFixed(2), verdict].join(' | ')} |`;
}

void main();
