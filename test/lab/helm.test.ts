import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'pathe';
import { afterAll, describe, expect, test } from 'vitest';
import { createDisk } from '../../server/src/host/disk';
import { printManifests, renderChart, type HelmRequest } from '../../server/src/helm/render';
import { DocumentCache } from '../../server/src/syntax/yaml/documents';
import { toData } from '../../server/src/syntax/yaml/tree';
import { RECORDED, REFUSED, REFUSED_VALUES } from '../helm/recorded';
import { chartYaml, newCache } from '../helm/support';

const scratch = mkdtempSync(join(tmpdir(), 'mergelint-helm-'));
afterAll(() => rmSync(scratch, { recursive: true }));

function template(program: string, { chart, values, kubeVersion = '1.34.0' }: HelmRequest) {
  const flags = values.flatMap((layer) =>
    layer.kind === 'set'
      ? [layer.isString ? '--set-string' : '--set', layer.argument]
      : layer.kind === 'file'
        ? ['-f', layer.file]
        : [],
  );
  return spawnSync(program, ['template', chart, '--kube-version', kubeVersion, ...flags], { encoding: 'utf8' });
}

const objectsIn = (stream: string) =>
  new DocumentCache().parseStream(stream).flatMap(({ document }) => (document.root ? [toData(document.root)] : []));

// `vitest -u` records these again. The unit tests hold the renderer to the recordings.
test.each(RECORDED)('Helm 4 prints the recording of $name', async ({ request, recording }) => {
  await expect(template('helm', request).stdout).toMatchFileSnapshot(recording);
});

test.each(RECORDED)('Helm 3 gives the same objects for $name', ({ request, recording }) => {
  const { stdout, stderr } = template('helm3', request);
  expect(objectsIn(stdout), stderr).toEqual(objectsIn(readFileSync(recording, 'utf8')));
});

test('an archive that Helm packed renders as in Helm', () => {
  const { request } = RECORDED[2]!;
  expect(spawnSync('helm', ['package', request.chart, '--destination', scratch]).status).toBe(0);
  const packed = { ...request, chart: join(scratch, 'umbrella-1.0.0.tgz') };
  expect(printManifests(renderChart(newCache(), createDisk(), packed).documents).text).toBe(
    template('helm', packed).stdout,
  );
});

describe.each(['helm', 'helm3'])('%s', (program) => {
  const statusOf = (text: string) => {
    const chart = join(scratch, 'refused');
    mkdirSync(join(chart, 'templates'), { recursive: true });
    writeFileSync(join(chart, 'Chart.yaml'), chartYaml('app'));
    writeFileSync(join(chart, 'values.yaml'), REFUSED_VALUES);
    writeFileSync(join(chart, 'templates/a.yaml'), text);
    return template(program, { chart, values: [], mode: 'strict' }).status;
  };

  test('accepts a sound template', () => expect(statusOf('# {{ .Values.name }}')).toBe(0));
  test.each(REFUSED)('refuses %s', (text) => expect(statusOf(text)).toBe(1));
});
