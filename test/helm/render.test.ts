import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createDisk } from '../../server/src/host/disk';
import { archivedText, checkValuesSchema, printManifests, renderChart } from '../../server/src/helm/render';
import { stringAt } from '../../server/src/syntax/yaml/tree';
import { noReads, recordingFiles } from '../../server/src/base/reads';
import { Ownership } from '../../server/src/base/origin';
import { UsageError } from '../../server/src/base/problem';
import { RECORDED, REFUSED, REFUSED_VALUES } from './recorded';
import { archive, chartYaml, newCache, render } from './support';

describe('as Helm', () => {
  test.each(RECORDED)('prints $name', ({ request, recording }) => {
    const result = renderChart(newCache(), createDisk(), request);
    const { text, starts } = printManifests(result.documents);
    expect(result.problems).toEqual([]);
    expect(text).toBe(readFileSync(recording, 'utf8'));
    result.documents.forEach(({ document }, index) =>
      expect(text.startsWith(document.text.trimEnd(), starts[index])).toBe(true),
    );
  });

  test.each(REFUSED)('refuses %s', (template) => {
    const { problems } = render({ 'values.yaml': REFUSED_VALUES, 'templates/a.yaml': template }, { mode: 'strict' });
    expect(problems).toEqual([expect.stringMatching(/^broken templates\/a.yaml:1/)]);
  });

  test('takes the release and the cluster from the request', () => {
    const template =
      'a: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "x/v1" }}';
    const request = { release: 'r', namespace: 'n', kubeVersion: '1.29+', apiVersions: ['x/v1'] };
    expect(render({ 'templates/a.yaml': template }, request).objects).toEqual([{ a: 'r n v1.29 true' }]);
    expect(() => render({}, { kubeVersion: 'latest' })).toThrow(UsageError);
  });

  test('renders an upgrade', () => {
    const chart = {
      'templates/a.yaml': 'a: {{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Revision }}',
    };
    expect(render(chart).objects).toEqual([{ a: 'true false 1' }]);
    expect(render(chart, { isUpgrade: true }).objects).toEqual([{ a: 'false true 1' }]);
  });

  test.each([
    ['{{ .Release.IsInstall }}', true],
    ['{{ get .Release "IsUpgrade" }}', true],
    ['{{ toJson .Release }}', true],
    ['{{ (deepCopy .Release).IsUpgrade }}', true],
    ['{{ .Release.Name }}{{ if false }}{{ .Release.IsUpgrade }}{{ end }}', false],
    ['{{ tpl "{{ .Release.Name }}" (merge (dict "a" 1) .) }}', false],
  ])('tells whether %s depends on being an upgrade', (template, depends) => {
    expect(render({ 'templates/a.yaml': `a: ${template}` }).result.dependsOnUpgrade).toBe(depends);
  });

  test('passes a binary file through AsConfig', () => {
    const { problems, objects } = render({
      logo: Buffer.from('\x89PNG\r\n\x1A\0\xFF', 'latin1'),
      'templates/a.yaml': '{{ (.Files.Glob "logo").AsConfig }}',
    });
    expect([problems, objects]).toEqual([[], [{ logo: '\uFFFDPNG\r\n\x1A\0\uFFFD' }]]);
  });

  test('gives the CRDs of a chart', () => {
    const { crds } = renderChart(newCache(), createDisk(), RECORDED[1]!.request);
    const names = (kind) =>
      crds('example.com', kind).map(({ document }) => stringAt(document.root, 'metadata', 'name'));
    expect([names('Widget'), names('Gadget')]).toEqual([['widgets.example.com'], []]);
  });
});

describe('a cache', () => {
  test('gives the same render again, though templates change their values and draw random ones', () => {
    const cache = newCache();
    const chart = {
      'values.yaml': 'counts: { calls: 0 }',
      'templates/a.yaml':
        '{{ $_ := set .Values.counts "calls" (add1 .Values.counts.calls) }}a: {{ .Values.counts.calls }}\nb: {{ randAlpha 9 }} {{ now }}',
    };
    const first = render(chart, {}, cache).objects;
    expect(first).toMatchObject([{ a: 1 }]);
    expect(render(chart, {}, cache).objects).toEqual(first);
  });

  test('hides no read from a recording view', () => {
    const [cache, cold, warm] = [newCache(), noReads(), noReads()];
    for (const reads of [cold, warm]) renderChart(cache, recordingFiles(createDisk(), reads), RECORDED[2]!.request);
    expect(warm).toEqual(cold);
    expect([...warm.contents].filter((path) => /app\.toml|widget\.yaml|all-values\.yaml/.test(path))).toHaveLength(3);
  });
});

test.each([
  ['a BOM', (text: string) => `\uFEFF${text}`],
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n')],
  ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('a chart saved with %s renders the same objects', (_, save) => {
  const chart = {
    'Chart.yaml': chartYaml('app'),
    '.helmignore': '*.bak\n',
    'values.yaml': 'env: |\n  - name: A\n',
    'templates/old.bak': '{{',
    'templates/_h.tpl': '{{- define "labels" -}}\napp: x\n{{- end }}\n',
    'templates/a.yaml':
      'kind: A\nlabels:\n  {{- include "labels" . | nindent 2 }}\n---\nkind: B\nenv:\n{{ tpl .Values.env . }}\n',
  };
  const saved = render(
    Object.fromEntries(Object.entries(chart).map(([path, text]) => [path, Buffer.from(save(text))])),
  );
  expect(saved.problems).toEqual([]);
  expect(saved.objects).toEqual([
    { kind: 'A', labels: { app: 'x' } },
    { kind: 'B', env: [{ name: 'A' }] },
  ]);
});

describe('archives', () => {
  const inner = archive({ 'deep/Chart.yaml': chartYaml('deep'), 'deep/templates/a.yaml': 'kind: Deep' });
  const packed = archive({ 'db/Chart.yaml': chartYaml('db'), 'db/charts/deep.tgz': inner });

  test('nest, and have origins that can be read', () => {
    const { result, files, objects } = render({ 'charts/db.tgz': packed });
    const { document } = result.documents[0]!;
    const origin = result.documents[0]!.originOf(document.root!);
    expect(objects).toEqual([{ kind: 'Deep' }]);
    expect(origin).toMatchObject({
      file: '/chart/charts/db.tgz/db/charts/deep.tgz/deep/templates/a.yaml',
      ownership: Ownership.archive,
    });
    expect(archivedText(newCache(), files, origin.file)).toBe('kind: Deep');
  });

  test('can be the chart itself', () => {
    expect(render({ '/db.tgz': packed }, { chart: '/db.tgz', mode: 'strict' }).objects).toEqual([{ kind: 'Deep' }]);
  });

  test.each([
    ['text', 'not an archive', /damaged/],
    ['cut short', packed.subarray(0, 60), /damaged/],
    ['a path that leaves it', archive({ 'db/Chart.yaml': chartYaml('db'), 'db/../../x': '' }), /outside its chart/],
  ])('are refused if they are %s', (_, content, reason) => {
    const { problems, reasons } = render({ 'charts/db.tgz': content });
    expect(problems).toEqual(['broken charts/db.tgz:1']);
    expect(reasons).toMatch(reason);
  });
});

describe('values.schema.json', () => {
  const schema = JSON.stringify({ properties: { token: { enum: ['a'] } } });
  const chart = { 'values.schema.json': schema, '/user.yaml': '\ntoken: hunter2', 'templates/a.yaml': 'kind: A' };

  test('stops a strict render, without quoting the value', () => {
    const { problems, reasons } = render(chart, { mode: 'strict' });
    expect(problems).toEqual(['broken /user.yaml:2 hunter2']);
    expect(reasons).toBe('The schema of chart `app` refuses `token`. It breaks the rule `enum`.');
  });

  test('is left to the caller of a lenient render', () => {
    const { files, objects } = render(chart);
    const check = (argument: string) =>
      checkValuesSchema(newCache(), files, { chart: '/chart', values: [{ kind: 'set', argument }], mode: 'lenient' });
    expect(objects).toHaveLength(1);
    expect([check('token=a')?.kind, check('token=b')?.kind]).toEqual([undefined, 'broken']);
  });
});

test.each(['a', 'a,b=1', 'a[x]=1', 'a[0=1', 'a[70000]=1', 'a={1,2'])('--set %s is refused', (argument) => {
  expect(() => render({}, { values: [{ kind: 'set', argument }] })).toThrow(UsageError);
  const origin = { file: '/app.yaml', start: 0, end: 0, precision: 'exact', ownership: Ownership.user } as const;
  expect(render({}, { values: [{ kind: 'set', argument, origin }] }).problems).toEqual(['broken /app.yaml:1']);
});
