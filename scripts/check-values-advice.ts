// Measures two pieces of advice on every chart below a folder, which it copies first.
//   move    repeats each chart's own variables in its list of extra ones, and counts how often the first fix moves the value
//   unread  removes each value that `unread-value` reports, and compares the output of the `helm` on PATH
// Usage: npx tsx scripts/check-values-advice.ts move|unread FOLDER [--every N]
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { parseArgs } from 'node:util';
import { basename, join, normalize, relative, resolve } from 'pathe';
import { parseDocument, stringify } from 'yaml';
import { createService } from '../server/src/cli/service';
import { createDisk } from '../server/src/host/disk';
import { createHost } from '../server/src/host/host';
import { List } from '../server/src/helm/go/value';
import { HelmCache, renderChart } from '../server/src/helm/render';
import { findPaths } from '../server/src/helm/values/paths';
import { DocumentCache } from '../server/src/syntax/yaml/documents';
import { itemsAt, stringAt, type Data } from '../server/src/syntax/yaml/tree';
import { chartsBelow } from './chart-corpus';

const PLANTS_IN_A_CHART = 3;
const EXTRA_VARIABLES = /^(extra)?env(s|vars)?$/i;

const { positionals, values: options } = parseArgs({
  allowPositionals: true,
  options: { every: { type: 'string', default: '1' } },
});
const [task, folder = '.'] = positionals;
const tally: Record<string, number> = {};
const count = (name: string): number => (tally[name] = (tally[name] ?? 0) + 1);

async function main(): Promise<void> {
  for (const original of chartsBelow(resolve(folder)).filter((_, index) => index % Number(options.every) === 0)) {
    const scratch = normalize(realpathSync.native(mkdtempSync(join(tmpdir(), 'values-advice-'))));
    const chart = join(scratch, basename(original));
    cpSync(original, chart, { recursive: true });
    writeFileSync(join(chart, '.mergelint.yaml'), 'rules: { duplicate-when-enabled: off }');
    await (task === 'move' ? plantRepeats : removeUnread)(chart).finally(() => rmSync(scratch, { recursive: true }));
  }
  console.table(tally);
}

async function plantRepeats(chart: string): Promise<void> {
  const { documents, prepared } = renderChart(new HelmCache(new DocumentCache()), createDisk(), {
    chart,
    values: [],
    mode: 'lenient',
  });
  const [path] = prepared
    ? findPaths(
        prepared.values,
        ({ key, value }) => value instanceof List && value.items.length === 0 && EXTRA_VARIABLES.test(key.value),
      )
    : [];
  const names = documents
    .flatMap(({ document }) => itemsAt(document.root, 'spec', 'template', 'spec', 'containers'))
    .flatMap((container) => itemsAt(container, 'env').flatMap((entry) => stringAt(entry, 'name') ?? []));
  const stride = Math.ceil(names.length / PLANTS_IN_A_CHART);
  for (const name of path ? new Set(names.filter((_, index) => index % stride === 0)) : []) {
    const file = join(chart, 'planted.yaml');
    writeFileSync(
      file,
      stringify(path!.reduceRight((inner: Data, key) => ({ [key]: inner }), [{ name, value: '4321' }])),
    );
    const report = await createService({ ...createHost(), workingFolder: chart }).check({
      paths: [chart],
      valuesFiles: [file],
    });
    const finding = report.findings.find(({ code, at }) => code === 'duplicate-env' && at.file === file);
    if (!finding) continue;
    const [first] = await report.fixesFor(finding);
    count('planted');
    if (first?.title.startsWith('Move')) count('moved');
    if (finding.message.includes('takes its own from')) count('named in the message');
    console.log(`${basename(chart)}\t${name}\t${first?.title}`);
  }
}

async function removeUnread(chart: string): Promise<void> {
  const { findings } = await createService({ ...createHost(), workingFolder: chart }).check({ paths: [chart] });
  for (const { at, key = '', message } of findings.filter(({ code }) => code === 'unread-value')) {
    const helm = (): string =>
      spawnSync('helm', ['template', chart, '-f', at.file, '--skip-schema-validation'], {
        encoding: 'utf8',
        maxBuffer: Infinity,
      }).stdout;
    const [before, again, text] = [helm(), helm(), readFileSync(at.file, 'utf8')];
    const values = parseDocument(text, { uniqueKeys: false });
    const wasThere = values.deleteIn(key.split(/(?<!\\)\./).map((name) => name.replaceAll('\\.', '.')));
    writeFileSync(at.file, String(values));
    const [first, second, after] = [before, again, helm()].map((output) => output.split('\n'));
    writeFileSync(at.file, text);
    // A line that differs between two runs holds a random value.
    const isSame =
      wasThere &&
      after!.length === first!.length &&
      first!.every((line, index) => line === after![index] || line !== second![index]);
    const verdict = (before === '' && 'refused by Helm') || (isSame ? 'the same' : 'DIFFERENT');
    count(verdict);
    console.log(`${verdict}\t${basename(chart)}/${relative(chart, at.file)}\t${message}`);
  }
}

void main();
