import { fileURLToPath } from 'node:url';
import { MERGELINT, race, type Row } from './measure';
import { deployment, fileOf, manifestOf, manyFiles } from './samples';

const PARSE_ONLY = fileURLToPath(new URL('parse-only.mjs', import.meta.url));

const check = (folder: string): [string, ...string[]] => [process.execPath, MERGELINT, 'check', folder];

export function* checkRows(folder: string): Generator<Row> {
  const [ours, yaml, jsYaml] = race(
    5,
    check(folder),
    [process.execPath, PARSE_ONLY, 'yaml', folder],
    [process.execPath, PARSE_ONLY, 'js-yaml', folder],
  );
  yield {
    work: '`check` on the manifests',
    ours,
    unit: 'ms',
    peer: 'parsing them with `yaml`',
    theirs: yaml,
    target: 1.25,
  };
  yield { work: '`check` on the manifests', ours, unit: 'ms', peer: 'loading them with js-yaml 4', theirs: jsYaml };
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
