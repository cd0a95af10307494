import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { MERGELINT, race, type Command, type Row } from './measure';
import { deployment, fileOf, manifestOf, manyFiles } from './samples';

export const PARSE_ONLY = fileURLToPath(new URL('parse-only.mjs', import.meta.url));

const check = (folder: string): Command => [process.execPath, MERGELINT, 'check', folder];

export function* checkRows(folder: string): Generator<Row> {
  const [ours, jsYaml] = race(5, check(folder), [process.execPath, PARSE_ONLY, folder]);
  yield {
    work: '`check` on the manifests',
    ours,
    unit: 'ms',
    peer: 'loading them with js-yaml 4',
    theirs: jsYaml,
    target: 2,
  };
}

export function* scalingRows(): Generator<Row> {
  const inputs: [string, number, (count: number) => string][] = [
    ['files', 500, manyFiles],
    ['documents', 500, (count) => fileOf(manifestOf(count * 50))],
    ['list entries', 10_000, (count) => fileOf(deployment('app', count))],
  ];
  for (const [things, count, inputOf] of inputs) {
    const [ours, theirs] = race(3, check(inputOf(count * 10)), check(inputOf(count)));
    const work = `\`check\` on ${(count * 10).toLocaleString('en')} ${things}`;
    yield { work, ours, unit: 'ms', peer: 'itself on a tenth', theirs, target: 12 };
  }
}

export function* fixRows(): Generator<Row> {
  const scaling = { unit: 'ms', peer: 'itself on a tenth', target: 12 } as const;
  const json = (count: number): Command => [...check(fileOf(manifestOf(count * 50))), '--format', 'json'];
  const [long, short] = race(1, json(1000), json(100));
  yield { ...scaling, work: 'JSON with the fixes of 1,000 findings in one file', ours: long, theirs: short };
  const flags = ['--diff', '--deploy', 'server-side'];
  const fix = (count: number): Command => [process.execPath, MERGELINT, 'fix', manyFiles(count), ...flags];
  const [many, few] = race(1, fix(2000), fix(200));
  yield { ...scaling, work: '`fix` on 2,000 files', ours: many, theirs: few };
}

export function* oneFileRows(): Generator<Row> {
  const among = (count: number): Command => {
    const folder = manyFiles(count + 1);
    execFileSync('git', ['init', '--quiet', folder]);
    return check(path.join(folder, 'app-0.yaml'));
  };
  const [ours, theirs] = race(5, among(2300), among(0));
  yield { work: '`check FILE` among 2,300 others', ours, unit: 'ms', peer: 'the file alone', theirs, target: 2 };
}
