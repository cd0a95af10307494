import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { MERGELINT, race, raceAgain, type Command, type Row } from './measure';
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
  const [large, small] = [2300, 0].map((others) => {
    const folder = manyFiles(others + 2);
    fs.writeFileSync(path.join(folder, 'app-1.yaml'), deployment('app-0', 16));
    execFileSync('git', ['init', '--quiet', folder]);
    return ['app-0.yaml', 'app-1.yaml'].map((name) => path.join(folder, name));
  });
  const commands: Record<string, (files: string[]) => Command> = {
    'check FILE': ([file]) => check(file),
    'predict A B': (files) => [process.execPath, MERGELINT, 'predict', ...files],
  };
  for (const [name, command] of Object.entries(commands)) {
    const [ours, theirs] = raceAgain(9, command(large), command(small));
    const work = `\`${name}\` among 2,300 other files, run again`;
    yield { work, ours, unit: 'ms', peer: 'the same with no others', theirs, target: 2 };
  }
}
