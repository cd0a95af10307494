import fc from 'fast-check';
import { basename } from 'pathe';
import { expect, test } from 'vitest';
import { asValuesFile, setArgument } from '../../server/src/helm/search/assignments';
import { parse } from 'yaml';
import { project } from '../support/project';
import { chart, FOUND, guarded, NOT_FOUND, pod, TWO_SWITCHES, twoGuards } from './charts';
import { hasRepeat } from './helm';

async function foundIn(files, selection = {}) {
  const { findings } = await project(files).check(selection);
  return findings
    .filter(({ code }) => code !== 'shared-merge-key')
    .map(({ code, at, key, when }) =>
      code === 'duplicate-when-enabled'
        ? `${basename(at.file)}:${at.range.start.line + 1} ${key} ${when.set.join(' ')}`
        : code,
    );
}

test.each(Object.entries(FOUND))('finds a repeat behind %s', async (_, [files, findings]) => {
  expect(await foundIn(files)).toEqual(findings);
});

test.each(Object.entries(NOT_FOUND))('reports nothing for %s', async (_, files) => {
  expect(await foundIn(files)).toEqual([]);
});

test('a finding gives the arguments, the other entry, both guards and a values file, and no fix', async () => {
  const { check, place, write, findings } = project(FOUND['an empty list'][0]);
  const report = await check();
  const [finding] = report.findings;
  expect(finding).toMatchObject({
    severity: 'info',
    message:
      "The variable `MODE` is written twice in `env` of `Pod/app` with `--set a=true --set 'flags[0]=my-flags'`. " +
      'Write it once, or have the chart `fail` on these values.',
    resource: 'Pod/app',
    list: 'spec.containers[0].env',
    when: { valuesFiles: [], set: ['a=true', 'flags[0]=my-flags'] },
  });
  expect(finding.related.map(({ at, message }) => `${place(at)} ${message}`)).toEqual([
    'templates/pod.yaml:9 The earlier entry is here.',
    'templates/pod.yaml:8 This condition lets the earlier entry in.',
    'templates/pod.yaml:11 This condition lets the later entry in.',
  ]);
  expect(await report.fixesFor(finding)).toEqual([]);

  write({ 'ci/both-values.yaml': asValuesFile(finding.enablingSet) });
  expect(await findings()).toEqual(['templates/pod.yaml:12 duplicate-env MODE']);
});

test('a repeat that a stack shows is left to the ordinary rule', async () => {
  const settings = 'stacks: [{ chart: ., set: [a=true, b=true] }]';
  expect(await foundIn({ ...TWO_SWITCHES, '.mergelint.yaml': settings })).toEqual(['duplicate-env']);
});

test("the search starts from the user's values, and keeps them out of the message", async () => {
  const { check, root } = project({ ...TWO_SWITCHES, 'mine.yaml': 'a: true' });
  const { findings } = await check({ valuesFiles: ['mine.yaml'], set: ['password=hunter2'] });
  expect(findings.map(({ when }) => when)).toEqual([
    { valuesFiles: [`${root}/mine.yaml`], set: ['password=…', 'b=true'] },
  ]);
  expect(findings[0].message).toContain('with `--set b=true` after your own values.');
  expect(findings[0].message + findings[0].enablingSet).not.toContain('hunter2');
});

test('where no switch makes the defaults render, it starts from a values file', async () => {
  const refusal = guarded('if ne (sha1sum .Values.key | trunc 4) "11f6"', '{{- fail "Wrong key" }}');
  const files = chart({ 'pod.yaml': twoGuards('if .Values.a', 'if .Values.b', refusal) }, 'key: ""');
  const { check, root } = project({ ...files, 'ci/key-values.yaml': 'key: x' });
  expect((await check()).findings.map(({ when }) => when)).toEqual([
    { valuesFiles: [`${root}/ci/key-values.yaml`], set: ['a=true', 'b=true'] },
  ]);
});

test('a dependency that is not vendored does not hinder it', async () => {
  const metadata = `${TWO_SWITCHES['Chart.yaml']}dependencies: [{ name: redis, version: 1.0.0 }]`;
  expect(await foundIn({ ...TWO_SWITCHES, 'Chart.yaml': metadata })).toEqual([
    'not-checked',
    'pod.yaml:12 MODE a=true b=true',
  ]);
});

test.each(['duplicate-when-enabled', 'duplicate-env'])('with %s off, nothing is reported', async (code) => {
  expect(await foundIn({ ...TWO_SWITCHES, '.mergelint.yaml': `rules: { ${code}: "off" }` })).toEqual([]);
});

test.each(['duplicate-when-enabled', 'duplicate-env'])('a comment that ignores %s silences it', async (code) => {
  const template = pod(`env:\n- name: MODE\n${guarded('if .Values.a', `- name: MODE # mergelint: ignore ${code}`)}`);
  expect(await foundIn(chart({ 'pod.yaml': template }))).toEqual([]);
});

test('`fix` neither searches nor changes the template', async () => {
  const { changes, remaining } = await project(TWO_SWITCHES).fix('unsafe');
  expect([changes, remaining.findings]).toEqual([[], []]);
});

test('CRLF gives the same finding', async () => {
  const files = Object.entries(TWO_SWITCHES).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]);
  expect(await foundIn(Object.fromEntries(files))).toEqual(['pod.yaml:12 MODE a=true b=true']);
});

test('it says when the budget ends it, fails no run, and stops at the same place each time', async () => {
  const pairs = Array.from({ length: 250 }, (_, n) => `key${n}: 1\n${guarded(`if .Values.s${n}`, `key${n}: 2`)}`);
  const { check } = project(
    chart({ 'map.yaml': `apiVersion: v1\nkind: ConfigMap\ndata:\n${pairs.join('\n').replace(/^/gm, '  ')}` }),
  );
  const { findings, skipped } = await check();
  expect(findings[0]).toMatchObject({ code: 'not-checked', message: expect.stringContaining('reached its budget') });
  expect([findings.length, skipped]).toEqual([201, []]);
  expect(findings.at(-1).key).toBe('key199');
}, 60_000);

test('a helper that calls itself without end is a limit, and no crash', async () => {
  const helper = '{{ define "loop" }}{{ if .Values.b }}{{ include "loop" . }}{{ end }}{{ end }}';
  const files = chart({ 'pod.yaml': twoGuards('if .Values.a', 'if include "loop" .'), '_helpers.tpl': helper });
  const { findings, skipped } = await project(files).check();
  expect([findings.map(({ problem }) => problem.kind), skipped]).toEqual([['assumed'], []]);
});

test('for any two guards over four switches, it finds a repeat just where some values give one', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { guard } = fc.letrec((tie) => ({
    guard: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...names).map((name) => ({ text: `.Values.${name}`, holds: (values) => values[name] })),
      tie('guard').map((inner) => ({ text: `(not ${inner.text})`, holds: (values) => !inner.holds(values) })),
      fc.tuple(fc.constantFrom('and', 'or'), tie('guard'), tie('guard')).map(([name, ...both]) => ({
        text: `(${name} ${both[0].text} ${both[1].text})`,
        holds: (values) => both[name === 'and' ? 'every' : 'some']((each) => each.holds(values)),
      })),
    ),
  }));
  const all = Array.from({ length: 16 }, (_, bits) =>
    Object.fromEntries(names.map((name, index) => [name, Boolean((bits >> index) & 1)])),
  );
  await fc.assert(
    fc.asyncProperty(guard, guard, fc.constantFrom(...all), async (first, second, defaults) => {
      const repeats = (values) => first.holds(values) && second.holds(values);
      fc.pre(!repeats(defaults));
      const template = twoGuards(`if ${first.text}`, `if ${second.text}`);
      const { findings } = await project(chart({ 'pod.yaml': template }, JSON.stringify(defaults))).check();
      expect(findings).toHaveLength(all.some(repeats) ? 1 : 0);
      for (const { enablingSet } of findings) {
        const enablingValues = asValuesFile(enablingSet);
        const values = { ...defaults, ...parse(enablingValues) };
        expect(repeats(values)).toBe(true);
        for (const name of Object.keys(parse(enablingValues)))
          expect(repeats({ ...values, [name]: defaults[name] })).toBe(false);
      }
    }),
    { numRuns: 60 },
  );
}, 60_000);

test('any key and any text survive as an argument of --set', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab.,=[]{}\\ '), minLength: 1 });
  fc.assert(
    fc.property(text, text, (key, value) => {
      expect(parse(asValuesFile([setArgument({ path: ['x', key, 0], value })]))).toEqual({ x: { [key]: [value] } });
    }),
  );
});

test("the judge of Helm's output tells a repeat from a single entry", () => {
  const finding = { resource: 'Pod/app', list: 'spec.containers[0].env', key: 'MODE' };
  expect(hasRepeat(pod('env: [name: MODE, name: MODE]'), finding)).toBe(true);
  expect(hasRepeat(pod('env: [name: MODE, name: OTHER]'), finding)).toBe(false);
});

test('a template that does not end is reported once, and not by the search as well', async () => {
  const { findings } = await project({
    'Chart.yaml': 'name: a\nversion: 1.0.0',
    'templates/a.yaml': 'a: {{ if .Values.a }}b{{ end }}\n{{ range until 99999999 }}c: d{{ end }}',
  }).check();
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('3,000,000 steps')]);
});
