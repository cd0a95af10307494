import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { openIn } from './editor';
import { median, MERGELINT, race, scratchFolder, type Row } from './measure';
import { deployment, manifestOf } from './samples';

const OURS = [MERGELINT, 'lsp'];
const PEER = 'yaml-language-server';
const THEIRS = [createRequire(import.meta.url).resolve(`${PEER}/bin/${PEER}`)];
const PARSE_ONLY = fileURLToPath(new URL('parse-only.mjs', import.meta.url));

const fileOf = (text: string) => path.join(scratchFolder({ 'app.yaml': text }), 'app.yaml');
const middleValue = (lines: string[]) =>
  lines.findIndex((line, index) => index >= lines.length / 2 && line.includes('value: '));

async function typeIn(server: string[], file: string) {
  const editor = await openIn(server, file);
  const ms = await editor.type(middleValue(editor.lines), 21);
  const megabytes = editor.residentMegabytes();
  editor.close();
  return { ms, megabytes };
}

export async function* editorRows(): AsyncGenerator<Row> {
  for (const lines of [100, 2000, 25_000]) {
    const file = fileOf(manifestOf(lines));
    const [ours, theirs] = [await typeIn(OURS, file), await typeIn(THEIRS, file)];
    const size = `${lines.toLocaleString('en')} lines`;
    yield {
      work: `Edit to diagnostics, ${size}`,
      ours: ours.ms,
      unit: 'ms',
      peer: PEER,
      theirs: theirs.ms,
      target: 0.1,
    };
    if (lines < 25_000) continue;
    yield {
      work: `Memory, ${size} open`,
      ours: ours.megabytes,
      unit: 'MB',
      peer: PEER,
      theirs: theirs.megabytes,
      target: 0.5,
    };
  }
  const whole = fileOf(deployment('app', 12_490));
  const [ours, theirs] = [await typeIn(OURS, whole), await typeIn(THEIRS, whole)];
  yield {
    work: 'Edit to diagnostics, one document of 25,000 lines',
    ours: ours.ms,
    unit: 'ms',
    peer: PEER,
    theirs: theirs.ms,
  };

  const small = fileOf(manifestOf(100));
  const starts: number[][] = [[], []];
  for (let round = 0; round < 7; round++) {
    for (const [index, server] of [OURS, THEIRS].entries()) {
      const editor = await openIn(server, small);
      starts[index].push(editor.startMs);
      editor.close();
    }
  }
  yield {
    work: 'Start to first diagnostics',
    ours: median(starts[0]),
    unit: 'ms',
    peer: PEER,
    theirs: median(starts[1]),
    target: 1 / 3,
  };
}

export async function* enduranceRows(): AsyncGenerator<Row> {
  const editor = await openIn(OURS, fileOf(manifestOf(2000)));
  await editor.type(middleValue(editor.lines), 1000, 0);
  const early = editor.residentMegabytes();
  await editor.type(middleValue(editor.lines), 9000, 0);
  yield {
    work: 'Memory after 10,000 edits',
    ours: editor.residentMegabytes(),
    unit: 'MB',
    peer: 'itself after 1,000',
    theirs: early,
    target: 1.1,
  };
  editor.close();
}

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

export function manyFiles(count: number): string {
  return scratchFolder(
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`app-${index}.yaml`, deployment(`app-${index}`)])),
  );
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
