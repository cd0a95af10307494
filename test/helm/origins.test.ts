import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { HelmRequest } from '../../server/src/helm/render';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { writtenChildren, type YamlNode } from '../../server/src/syntax/yaml/tree';
import { Ownership } from '../../server/src/base/origin';
import { chartYaml, render } from './support';

const VALUES = `name: "MODE"
port: 0x50
env:
  - name: MODE
labels:
  MODE: a
block: |
  - name: OTHER
  - name: MODE
on_: true
`;
const HELPERS = '{{ define "echo" }}{{ . }}{{ end }}\n{{ define "fixed" }}\n- name: MODE\n{{ end }}';

/** The origins of the rendered scalars that have this value. */
function trace(template: string, value: unknown = 'MODE', more = {}, request: Partial<HelmRequest> = {}) {
  const { result, show, problems } = render(
    { 'values.yaml': VALUES, 'templates/_h.tpl': HELPERS, 'templates/a.yaml': template, ...more },
    request,
  );
  expect(problems).toEqual([]);
  const find = (node: YamlNode): YamlNode[] =>
    node.kind === 'scalar' && node.value === value ? [node] : writtenChildren(node).flatMap(find);
  return result.documents.flatMap((traced) =>
    find(traced.document.root!).map((node) => {
      const origin = traced.originOf(node);
      return {
        at: `${origin.precision} ${show(origin)}`,
        ownership: origin.ownership,
        via: origin.via && show(origin.via),
        causes: traced.causesOf!(node).map(({ at }) => show(at)),
      };
    }),
  );
}

test.each([
  ['a: {{ .Values.name }}', 'values.yaml:1 "MODE"'],
  ['a: "{{ .Values.name }}"', 'values.yaml:1 "MODE"'],
  ['a: {{ .Values.name | upper | trunc 63 | trimSuffix "-" | squote }}', 'values.yaml:1 "MODE"'],
  ['a: {{ printf "%s" .Values.name | default "x" | quote }}', 'values.yaml:1 "MODE"'],
  ['a: {{ tpl "{{ .Values.name }}" . }}', 'values.yaml:1 "MODE"'],
  ['a: {{ toJson .Values.env }}', 'values.yaml:4 MODE'],
  ['a: {{ concat .Values.env list | toYaml | nindent 4 }}', 'values.yaml:4 MODE'],
  ['a: {{ .Values.env | toJson | fromJsonArray | toPrettyJson | indent 2 }}', 'values.yaml:4 MODE'],
  ['a: {{ merge dict .Values.labels | toYaml | fromYaml | toYaml | nindent 2 }}', 'values.yaml:6 MODE'],
  ['{{ range $k, $v := .Values.labels }}a: {{ $k | quote }}{{ end }}', 'values.yaml:6 MODE'],
  ['a: {{ tpl .Values.block . | replace "OTHER" "X" | nindent 2 }}', 'values.yaml:9 MODE'],
  ['a: {{ .Values.block | fromYamlArray | last | toJson }}', 'values.yaml:9 MODE'],
  ['a: {{ include "fixed" . | trim | nindent 2 }}', 'templates/_h.tpl:3 MODE'],
  ['# 😀\na: "MODE"', 'templates/a.yaml:2 "MODE"'],
  ['a: {{ .Values.absent | default "MODE" }}', 'templates/a.yaml:1 "MODE"'],
])('%s is exact', (template, at) => {
  expect(trace(template)).toMatchObject([{ at: `exact ${at}` }]);
});

test.each([
  ['a: X_{{ .Values.name }}', 'X_MODE', 'values.yaml:1 "MODE"'],
  ['a: {{ lower .Values.name }}', 'mode', 'values.yaml:1 "MODE"'],
  ['a: {{ trimSuffix "E" .Values.name }}', 'MOD', 'values.yaml:1 MOD'],
  ['a: {{ add 1 .Values.port }}', 81, 'values.yaml:2 0x50'],
  ['a: {{ sub 160 .Values.port }}', 80, 'values.yaml:2 0x50'],
  ['a: {{ .Chart.Name }}', 'app', 'templates/a.yaml:1 {{ .Chart.Name }}'],
  ['a: {{ .Release.Name }}-x', 'release-name-x', 'templates/a.yaml:1 -x'],
])('%s is approximate', (template, value, at) => {
  expect(trace(template, value)).toMatchObject([{ at: `approximate ${at}` }]);
});

test('numbers and booleans have origins', () => {
  expect(trace('a: {{ int .Values.port }}', 80)).toMatchObject([{ at: 'exact values.yaml:2 0x50' }]);
  expect(trace('a: {{ .Values.on_ }}', true)).toMatchObject([{ at: 'exact values.yaml:10 true' }]);
});

test('an origin stays exact through any chain of functions that keep the value', () => {
  const steps = [
    'toString',
    'trim',
    'default "x"',
    'printf "%v"',
    'include "echo"',
    'list | first',
    'dict "k" | toYaml | fromYaml | values | last',
    'list | toJson | fromJsonArray | join ""',
    'nindent 3 | trim',
    'b64enc | b64dec',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...steps), { maxLength: 6 }), (chain) => {
      expect(trace(`a: {{ ${['.Values.name', ...chain].join(' | ')} }}`)).toMatchObject([
        { at: 'exact values.yaml:1 "MODE"' },
      ]);
    }),
  );
});

describe('ownership', () => {
  const subchart = {
    'charts/db/Chart.yaml': chartYaml('db'),
    'charts/db/values.yaml': 'b: MODE',
    'charts/db/templates/a.yaml': 'kind: A\na: [MODE, {{ .Values.b }}]',
  };

  test('rises from a subchart to the user', () => {
    const origins = trace('kind: B\na: [MODE, {{ .Values.name }}, {{ .Values.u }}]', 'MODE', {
      ...subchart,
      '/user.yaml': 'u: MODE',
    });
    expect(origins.map(({ ownership }) => ownership)).toEqual([1, 2, 3, 4, 5]);
  });

  test('of --set is that of the action that prints it', () => {
    const origins = trace(
      'a: {{ toJson .Values.s }}',
      'MODE',
      {},
      { values: [{ kind: 'set', argument: 's[0].name=MODE' }] },
    );
    expect(origins).toMatchObject([
      { at: 'approximate templates/a.yaml:1 {{ toJson .Values.s }}', ownership: Ownership.template },
    ]);
  });

  test('of values inside another object is what the caller says', () => {
    const text = 'name: MODE';
    const originOf = ({ start, end }: YamlNode) =>
      ({ file: '/app.yaml', start, end, precision: 'exact', ownership: Ownership.user }) as const;
    const values = [{ kind: 'node', root: parseDocument(text).root!, originOf } as const];
    expect(trace('a: {{ .Values.name }}', 'MODE', { '/app.yaml': text }, { values })).toMatchObject([
      { at: 'exact /app.yaml:1 MODE' },
    ]);
  });
});

describe('via tells apart two prints of one value', () => {
  const twice = '{{ include "fixed" . }}\n{{ include "fixed" . }}';

  test('in a template', () => {
    expect(trace(`a: ${twice}`).map(({ via }) => via?.split(' ')[0])).toEqual([
      'templates/a.yaml:1',
      'templates/a.yaml:2',
    ]);
  });

  test('in a helper that is included once, whatever helper prints them', () => {
    const labels = '{{ include "echo" (toYaml .Values.labels) }}';
    const origins = trace('{{ include "both" . }}', 'MODE', {
      'templates/_b.tpl': `{{ define "both" }}\n${labels}\n${labels}{{ end }}`,
    });
    expect(origins.map(({ via }) => via?.split(' ')[0])).toEqual(['templates/_b.tpl:2', 'templates/_b.tpl:3']);
  });
});

test('the causes of a node are the values that its guards read, innermost first', () => {
  const template =
    'a:\n{{ if .Values.port }}- x{{ end }}\n{{ if and .Values.on_ .Release.Name }}{{ with .Values.labels }}{{ include "fixed" . }}{{ end }}{{ end }}';
  expect(trace(template)).toMatchObject([{ causes: ['values.yaml:5 labels', 'values.yaml:10 true'] }]);
});

test('any offset of a document has an origin', () => {
  const { result, show } = render({
    'values.yaml': VALUES,
    'templates/a.yaml': 'kind: A\n---\nkind: B\nb: {{ .Values.name }}',
  });
  const rendered = result.documents[1]!;
  const lineAt = (text: string) => show(rendered.originAt(rendered.document.text.indexOf(text))).split(' ')[0];
  expect([lineAt('kind'), lineAt('ODE')]).toEqual(['templates/a.yaml:3', 'values.yaml:1']);
});
