import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openIn } from './editor';
import { median, MERGELINT, type Row } from './measure';
import { deployment, fileOf, listOf, manifestOf, manyFiles } from './samples';

const OURS = [MERGELINT, 'lsp'];
const PEER = 'yaml-language-server';
const THEIRS = [createRequire(import.meta.url).resolve(`${PEER}/bin/${PEER}`)];

const middleValue = (lines: string[]) =>
  lines.findIndex((line, index) => index >= lines.length / 2 && line.includes('value: '));

/** Memory rises and falls with garbage collection, so it is read after every edit. */
async function typeIn(server: string[], file: string) {
  const editor = await openIn(server, file);
  const [times, sizes] = [[], []];
  for (let edit = 0; edit < 21; edit++) {
    times.push(await editor.type(middleValue(editor.lines), 1));
    sizes.push(editor.residentMegabytes());
  }
  editor.close();
  return { ms: median(times), MB: median(sizes) };
}

export async function* editRows(): AsyncGenerator<Row> {
  const inputs: [size: string, text: string, targets: { ms?: number; MB?: number }][] = [
    ['100 lines', manifestOf(100), { ms: 0.1 }],
    ['2,000 lines', manifestOf(2000), { ms: 0.1 }],
    ['25,000 lines', manifestOf(25_000), { ms: 0.1, MB: 0.5 }],
    ['a `List` of 25,000 lines', listOf(25_000), { ms: 0.2 }],
    ['one document of 25,000 lines', deployment('app', 12_490), {}],
  ];
  for (const [size, text, targets] of inputs) {
    const file = fileOf(text);
    const [ours, theirs] = [await typeIn(OURS, file), await typeIn(THEIRS, file)];
    const row = (work: string, unit: Row['unit']): Row => {
      return { work, unit, ours: ours[unit], peer: PEER, theirs: theirs[unit], target: targets[unit] };
    };
    yield row(`Edit to diagnostics, ${size}`, 'ms');
    if (targets.MB) yield row(`Memory, ${size} open`, 'MB');
  }
}

export async function* startRows(): AsyncGenerator<Row> {
  const file = fileOf(manifestOf(100));
  const timeStart = async (server: string[]) => {
    const editor = await openIn(server, file);
    editor.close();
    return editor.startMs;
  };
  const [ours, theirs] = [[], []];
  for (let round = 0; round < 11; round++) {
    ours.push(await timeStart(OURS));
    theirs.push(await timeStart(THEIRS));
  }
  yield {
    work: 'Start to first diagnostics',
    unit: 'ms',
    ours: median(ours),
    peer: PEER,
    theirs: median(theirs),
    target: 0.4,
  };
}

export async function* hoverRows(): AsyncGenerator<Row> {
  const count = 2000;
  const folder = manyFiles(count);
  const editor = await openIn(OURS, path.join(folder, 'app-0.yaml'), folder, 'workspace');
  const line = editor.lines.findLastIndex((text) => text.includes('name: VARIABLE_1'));
  const hoverWhile = async (goesOn: (done: number) => boolean) => {
    const times = [];
    while (goesOn(times.length)) times.push(await setTimeout(20).then(() => editor.hover(line)));
    return times;
  };
  const busy = await hoverWhile(() => editor.filesHeardOf.size < count);
  const atRest = await hoverWhile((done) => done < 21);
  editor.close();
  const common = { unit: 'ms', peer: 'itself at rest', theirs: median(atRest) } as const;
  const meanwhile = `while ${count.toLocaleString('en')} files are checked`;
  yield { ...common, work: `Hover ${meanwhile}, median`, ours: median(busy) };
  yield { ...common, work: `Hover ${meanwhile}, slowest`, ours: Math.max(...busy) };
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
