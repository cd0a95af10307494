// Types a sample of the YAML files and templates below a folder into an editor session, one character at a time. After
// each it waits for the findings, and asks for a hover, the names and the fixes at the cursor. Any failure is printed.
// Usage: npx tsx scripts/type-prefixes.ts FOLDER [--files 20] [--longest 6000] [--glob '**/templates/**']
import { readFileSync, statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { globbySync } from 'globby';
import { dirname, resolve } from 'pathe';
import { createHost } from '../server/src/host/host';
import { fixesIn } from '../server/src/ide/file-fixes';
import { hoverAt } from '../server/src/ide/hover';
import { symbolAt } from '../server/src/ide/names/rename';
import { fileScope } from '../server/src/ide/names/scope';
import { Session } from '../server/src/ide/session/session';

// An internal error is then thrown, and not reported as `not-checked`.
process.env.MERGELINT_DEBUG = '1';

const totals = { prefixes: 0, failures: 0, slowestMs: 0 };

async function type(file: string): Promise<void> {
  let typed = '';
  const failed = (error: unknown) => {
    totals.failures++;
    console.log(`${file}, after ${typed.length} characters:`, error);
  };
  const session = new Session(createHost(), { publish() {}, progress() {}, settled() {}, failed });
  session.configure({ folders: new Map([[dirname(file), { scope: 'openFiles', baseline: '' }]]) });
  for (const character of readFileSync(file, 'utf8')) {
    const started = performance.now();
    session.setText(file, (typed += character));
    try {
      const view = await session.view(file);
      await hoverAt(view, typed.length);
      symbolAt(fileScope(view), file, typed.length);
      for (const finding of view.findings.slice(-1)) await fixesIn(view, finding);
    } catch (error) {
      failed(error);
    }
    totals.prefixes++;
    totals.slowestMs = Math.max(totals.slowestMs, Math.round(performance.now() - started));
  }
  session.dispose();
}

async function main() {
  const { values, positionals } = parseArgs({
    options: {
      files: { type: 'string', default: '20' },
      longest: { type: 'string', default: '6000' },
      glob: { type: 'string', default: '**/*.{yaml,yml,tpl}' },
    },
    allowPositionals: true,
  });
  const all = globbySync(values.glob, { cwd: resolve(positionals[0] ?? '.'), absolute: true })
    .filter((file) => statSync(file).size <= Number(values.longest))
    .sort();
  const step = Math.ceil(all.length / Number(values.files));
  const sample = all.filter((_, index) => index % step === 0);
  for (const file of sample) await type(file);
  console.log({ files: sample.length, ...totals });
  process.exitCode = totals.failures > 0 || totals.prefixes === 0 ? 1 : 0;
}

void main();
