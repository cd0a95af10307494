import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openIn } from './editor';
import {
  measureCheck,
  median,
  MERGELINT,
  race,
  scratchFolder,
  timeAfterChange,
  timeOnEveryCore,
  type Row,
} from './measure';

/** A chart from `helm create`, with a values file for each release. */
function releasesOf(count: number): { chart: string; files: string[] } {
  const chart = path.join(scratchFolder(), 'app');
  execFileSync('helm', ['create', chart], { stdio: 'ignore' });
  const files = Array.from({ length: count }, (_, index) => {
    const file = path.join(chart, `values-r${index}.yaml`);
    fs.writeFileSync(file, `replicaCount: ${index}\nfullnameOverride: app-${index}\nimage:\n  tag: v${index}\n`);
    return file;
  });
  return { chart, files };
}

export async function* releaseRows(): AsyncGenerator<Row> {
  const { chart, files } = releasesOf(300);
  const caches = [1, 2, 3].map(() => scratchFolder());
  const runs = caches.map((cache) => measureCheck(chart, cache));
  const few = { ms: median(runs.map(({ ms }) => ms)), MB: median(runs.map(({ MB }) => MB)) };
  yield {
    work: '`check` on 300 releases of one chart',
    ours: few.ms,
    unit: 'ms',
    peer: '`helm template` for each, on every core',
    theirs: await timeOnEveryCore(files.map((file) => ['helm', 'template', chart, '-f', file])),
    target: 0.15,
  };

  const again = timeAfterChange(chart, files[0], caches[2]);
  const work = 'The same, after one values file changed';
  yield { work, ours: again, unit: 'ms', peer: 'its first run', theirs: few.ms, target: 0.33 };

  const many = measureCheck(releasesOf(3000).chart);
  const scaling = { peer: 'itself on a tenth', target: 10 };
  yield { ...scaling, work: '`check` on 3,000 releases', ours: many.ms, unit: 'ms', theirs: few.ms };
  yield { ...scaling, work: 'Memory, 3,000 releases', ours: many.MB, unit: 'MB', theirs: few.MB };

  const workspace = releasesOf(500);
  const [file] = workspace.files;
  const editor = await openIn([MERGELINT, 'lsp'], file, workspace.chart, 'workspace');
  // The first edits meet the check of the other releases.
  await editor.type(3, 10, 1000);
  const ours = await editor.type(3, 11);
  editor.close();
  const [theirs] = race(5, ['helm', 'template', workspace.chart, '-f', file]);
  yield {
    work: "Edit to one release's values, of 500",
    ours,
    unit: 'ms',
    peer: '`helm template`',
    theirs,
    target: 0.25,
  };
}
