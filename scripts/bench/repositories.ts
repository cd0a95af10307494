import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { measureCheck, MERGELINT, race, timeOnEveryCore, type Row } from './measure';
import { PARSE_ONLY } from './check';

const MEMORY_AIMS = {
  'cloudnative-pg+cloudnative-pg': 300,
  'kubeflow+manifests': 400,
  'wikimedia+operations-deployment-charts': 600,
};

/** `parent` holds checkouts of public repositories, each in a folder called `OWNER+NAME`. */
export async function* repositoryRows(parent: string): AsyncGenerator<Row> {
  for (const [name, aim] of Object.entries(MEMORY_AIMS)) {
    const folder = path.join(parent, name);
    if (!fs.existsSync(folder)) {
      console.error(`${name} is left out: it is not in ${parent}.`);
      continue;
    }
    const { ms, MB } = measureCheck(folder);
    const shown = name.replace('+', '/');
    const time = { work: `\`check\` on ${shown}`, ours: ms, unit: 'ms' } as const;
    if (name.startsWith('kubeflow')) {
      const theirs = await timeOnEveryCore(listOverlays(folder).map((overlay) => ['kustomize', 'build', overlay]));
      yield { ...time, peer: '`kustomize build` for each root, on every core', theirs, target: 1.3 };
    } else {
      const [theirs] = race(1, [process.execPath, PARSE_ONLY, folder]);
      yield { ...time, peer: 'loading its files with js-yaml 4', theirs };
    }
    yield { work: `Memory, ${shown}`, ours: MB, unit: 'MB', peer: 'the aim', theirs: aim, target: 1 };
  }
}

/** Only those that are checked in full, since kustomize would download what the others lack. */
function listOverlays(folder: string): string[] {
  const options = { cwd: folder, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { deployments } = JSON.parse(
    spawnSync(process.execPath, [MERGELINT, 'list', '--format', 'json'], options).stdout,
  );
  return deployments
    .filter(({ tool, state }) => tool === 'kustomize' && state === 'checked')
    .map(({ file }) => path.join(folder, path.dirname(file)));
}
