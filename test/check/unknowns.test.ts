import { describe, expect, test } from 'vitest';
import { chart, entriesFrom, fluxKustomization, helmRelease, repository, WITH_A } from '../support/declarations';
import { from, FROM_SECRET, hazardsIn, statesIn } from '../support/flux';
import { container, env } from '../support/manifests';

const SYNC = { 'sync.yaml': fluxKustomization('app', 'app', FROM_SECRET) };
const ports = (first, second) => `ports:\n  - containerPort: ${first}\n  - containerPort: ${second}`;
const release = (values) => ({ 'app/api.yaml': helmRelease('api', 'api', { values }) });
const withChart = (template, values) =>
  repository({ ...SYNC, ...chart('api', { 'app.yaml': template }, '{ x: a, host: a, b: a }'), ...release(values) });
const keysIn = async (files, selection = {}) =>
  (await hazardsIn(files, selection)).map((each) => each.split(' ').slice(1).join(' '));
const guarded = (condition) =>
  container(`env:\n  {{- ${condition} }}\n  - { name: A, value: "1" }\n  {{- end }}${entriesFrom('env')}`);

test.each([
  ['env:\n  - name: ${A}\n  - name: ${B}', []],
  ['env:\n  - name: ${A}\n  - name: ${A}', ['duplicate-env ${A}']],
  [ports('${A}', '${B}'), []],
  [ports(80, '${A:=80}'), []],
  [ports('${A}', '${A}'), ['duplicate-container-port ${A}']],
])('two unknown keys repeat only as one variable: %j', async (fields, expected) => {
  expect(await keysIn(repository({ ...SYNC, 'app/app.yaml': container(fields) }))).toEqual(expected);
});

describe('in a chart', () => {
  test.each([
    'if .Values.x',
    'if kindIs "string" .Values.x',
    'if ne .Values.x "off"',
    'if eq (toString .Values.x) "true" }}{{ else',
    '$on := not (empty .Values.x) }}{{ if $on',
    'if eq (int .Values.x) 0',
  ])('no repeat is reported under {{ %s }}', async (condition) => {
    const files = withChart(guarded(condition), { x: '${X}', ...WITH_A });
    expect([await keysIn(files), await statesIn(files)]).toEqual([[], { app: 'partial', api: 'partial' }]);
  });

  test.each([
    'if .Values.env',
    'if or .Values.x .Values.env',
    'if .Values.host',
    'if required "x" .Values.x | b64enc | or true',
  ])('a repeat is reported under {{ %s }}', async (condition) => {
    const files = withChart(guarded(condition), { x: '${X}', host: 'app.${X}', ...WITH_A });
    expect(await keysIn(files)).toEqual(['duplicate-env A']);
  });

  test.each([
    [ports('{{ int .Values.a }}', '{{ int .Values.b }}'), []],
    ['env:\n  - name: {{ .Values.a }}\n  - name: {{ .Values.a }}', ['duplicate-env ${A}']],
  ])('keys that are made of stand-ins: %j', async (fields, expected) => {
    const found = await keysIn(withChart(container(fields), { a: '${A}', b: '${B}' }));
    expect(found.filter((each) => !each.includes('when-enabled'))).toEqual(expected);
  });

  test.each([
    ['a variable', { values: { x: '${X}' } }],
    ['an encrypted value', { values: { x: 'ENC[AES256_GCM,data:eA==,type:str]' } }],
    ['a Secret', { valuesFrom: [from('Secret', 'hidden')] }],
    ['a value from a Secret', { valuesFrom: [from('Secret', 'hidden', { targetPath: 'x' })] }],
  ])('a failure is not called broken where %s may cause it', async (_, spec) => {
    const template = '{{ if ne (toString .Values.x) "on" }}{{ fail "x must be on" }}{{ end }}';
    const files = repository({
      ...SYNC,
      ...chart('api', { 'a.yaml': template }),
      'app/api.yaml': helmRelease('api', 'api', spec),
    });
    const kinds = (await files.check()).findings.map(({ problem }) => problem.kind);
    expect([...new Set(kinds)]).toEqual(['out-of-reach']);
  });

  test('a release that holds no stand-in is checked in full', async () => {
    const files = withChart(container(env('A=1')), {});
    files.write({ 'app/other.yaml': container('args: ["${X}"]') });
    expect(await statesIn(files)).toEqual({ app: 'partial', api: 'checked' });
  });
});

describe('a change', () => {
  const since = { since: 'HEAD' };

  test('is predicted in spite of an unknown port', async () => {
    const template = container(`ports:\n  - containerPort: {{ .Values.port }}\n${env('A=1')}${entriesFrom('env')}`);
    const files = withChart(template, { port: '${PORT}', ...WITH_A });
    files.write(release({ port: '${PORT}' }));
    expect(await keysIn(files, since)).toEqual(['deploy-diverges A']);
  });

  test('is not reported where the old repeat rests on a stand-in', async () => {
    const files = withChart(guarded('if .Values.x'), { x: '${X}', ...WITH_A });
    files.write(release({ x: '${X}' }));
    expect(await keysIn(files, since)).toEqual([]);
  });

  test('of an unknown port is not called rejected', async () => {
    const files = withChart(container('ports:\n  - name: http\n    containerPort: {{ .Values.port }}'), {
      port: '${PORT}',
    });
    files.write(release({ port: 80 }));
    expect(await keysIn(files, { ...since, deployedWith: 'create' })).toEqual([]);
  });
});
