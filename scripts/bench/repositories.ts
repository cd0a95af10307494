import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openWorkspaces } from '../../server/src/cli/selection';
import { createCaches } from '../../server/src/deployment/context';
import type { DeclaredValues } from '../../server/src/deployment/deployment';
import { createHost } from '../../server/src/host/host';
import { toData } from '../../server/src/syntax/yaml/tree';
import { PARSE_ONLY } from './check';
import {
  measureCheck,
  MERGELINT,
  race,
  scratchFolder,
  timeAfterChange,
  timeOnEveryCore,
  type Command,
  type Row,
} from './measure';

const ROWS = {
  'cloudnative-pg+cloudnative-pg': crdRows,
  'kubeflow+manifests': overlayRows,
  'wikimedia+operations-deployment-charts': helmfileRows,
};

/** `parent` holds checkouts of public repositories, each in a folder called `OWNER+NAME`. */
export async function* repositoryRows(parent: string): AsyncGenerator<Row> {
  for (const [name, rows] of Object.entries(ROWS)) {
    const folder = path.join(parent, name);
    if (fs.existsSync(folder)) yield* rows(folder, name.replace('+', '/'));
    else console.error(`${name} is left out: it is not in ${parent}.`);
  }
}

function memoryRow(name: string, MB: number, aim: number): Row {
  return { work: `Memory, ${name}`, ours: MB, unit: 'MB', peer: 'the aim', theirs: aim, target: 1 };
}

function* crdRows(folder: string, name: string): Generator<Row> {
  const [, { ms, MB }] = [1, 2, 3].map(() => measureCheck(folder)).sort((a, b) => a.ms - b.ms);
  const [theirs] = race(3, [process.execPath, PARSE_ONLY, folder]);
  const peer = 'loading its files with js-yaml 4';
  // A fifth of what mergelint 0.1.0 takes, which is 11.4 times the peer.
  yield { work: `\`check\` on ${name}`, ours: ms, unit: 'ms', peer, theirs, target: 2.3 };
  yield memoryRow(name, MB, 300);
}

async function* overlayRows(folder: string, name: string): AsyncGenerator<Row> {
  const { ms, MB } = measureCheck(folder);
  const theirs = await timeOnEveryCore(listOverlays(folder).map((overlay) => ['kustomize', 'build', overlay]));
  const peer = '`kustomize build` for each root, on every core';
  yield { work: `\`check\` on ${name}`, ours: ms, unit: 'ms', peer, theirs, target: 1.3 };
  yield memoryRow(name, MB, 400);
}

/** Only those that are checked in full, since kustomize would download what the others lack. */
function listOverlays(folder: string): string[] {
  const options = { cwd: folder, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { deployments } = JSON.parse(
    spawnSync(process.execPath, [MERGELINT, 'list', '--format', 'json', '--no-cache'], options).stdout,
  );
  return deployments
    .filter(({ tool, state }) => tool === 'kustomize' && state === 'checked')
    .map(({ file }) => path.join(folder, path.dirname(file)));
}

async function* helmfileRows(original: string, name: string): AsyncGenerator<Row> {
  const [folder, cache] = [scratchFolder(), scratchFolder()];
  fs.cpSync(original, folder, { recursive: true, verbatimSymlinks: true, filter: (each) => !each.endsWith('.git') });
  execFileSync('git', ['init', '--quiet', folder]);
  const { ms, MB } = measureCheck(folder, cache);
  const again = timeAfterChange(folder, path.join(folder, 'helmfile.d/services/zotero/values.yaml'), cache);
  const theirs = await timeOnEveryCore(await listHelmCommands(folder), { mayFail: true });
  const peer = '`helm template` for each release, on every core';
  yield { work: `\`check\` on ${name}`, ours: ms, unit: 'ms', peer, theirs, target: 0.2 };
  const work = 'The same, after one values file changed';
  yield { work, ours: again, unit: 'ms', peer: 'its first run', theirs: ms, target: 0.1 };
  yield memoryRow(name, MB, 600);
}

/** Helm is handed the values that the helmfiles give, so it is spared reading those. */
async function listHelmCommands(folder: string): Promise<Command[]> {
  const host = { ...createHost(), workingFolder: folder };
  const [{ worklist, scope }] = await openWorkspaces(host, createCaches(host), { paths: ['.'] });
  const asFlags = (layer: DeclaredValues): string[] => {
    if (layer.kind === 'set') return [layer.isString ? '--set-string' : '--set', layer.argument];
    if (layer.kind === 'file') return ['-f', layer.file];
    return ['-f', path.join(scratchFolder({ 'values.json': JSON.stringify(toData(layer.root)) }), 'values.json')];
  };
  return worklist
    .listItems(scope)
    .flatMap(({ task, deployment: { source } }): Command[] =>
      task === 'check' && source.kind === 'chart' && source.chart
        ? [['helm', 'template', source.chart, ...source.values.flatMap(asFlags)]]
        : [],
    );
}
