import { expect, test } from 'vitest';
import { fieldOf, itemsAt } from '../../server/src/syntax/yaml/tree';
import { LIMITS } from '../../server/src/base/limits';
import { archive, render } from './support';

const doubling = (step: string, use: string) =>
  `{{ $x := list 1 }}{{ range until 200 }}{{ $x = ${step} }}{{ end }}${use}`;

test.each([
  ['an endless include', '{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}', '1,000 levels'],
  [
    'an endless include in deep blocks',
    `{{ define "a" }}${'{{ if 1 }}x'.repeat(50)}{{ template "a" }}${'{{ end }}'.repeat(50)}{{ end }}{{ template "a" }}`,
    '1,000 levels',
  ],
  ['an endless tpl', '{{ tpl "{{ tpl .t . }}" (dict "t" "{{ tpl .t . }}") }}', '1,000 levels'],
  ['nested loops', '{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}', 'steps'],
  ['a huge range', '{{ range 99999999999 }}{{ end }}', 'steps'],
  ['a huge repeat', '{{ repeat 99999999999 "x" }}', '16 MB'],
  ['a huge indent', '{{ repeat 9999 "\\n" | indent 999999 }}', '16 MB'],
  ['a huge width', '{{ printf "%999999999d" 1 }}', '16 MB'],
  ['a string that doubles', doubling('print $x $x', ''), '16 MB'],
  ['a list that doubles', doubling('concat $x $x', ''), 'steps'],
  ['a tree that doubles', doubling('list $x $x', '{{ toJson $x }}'), 'steps'],
  ['a map that holds itself', '{{ $d := dict }}{{ set $d "d" $d | toYaml }}', '500 levels'],
  ['dense output', 'a: [{{ repeat 4000000 "1," }}]', 'steps'],
  ['deep parentheses', `{{ ${'('.repeat(9999)}1${')'.repeat(9999)} }}`, '500 levels'],
  ['deep blocks', '{{ if 1 }}'.repeat(9999), '500 levels'],
  ['a long chain of fields', `{{ ${'.a'.repeat(99999)} }}`, '500 levels'],
  ['too many actions', '{{ 1 }}'.repeat(300_000), '500,000 tokens'],
  ['a huge text cut into words', '{{ repeat 7000000 "aB" | snakecase }}', 'steps'],
  ['a long pipeline', `{{ 1 ${'| int '.repeat(99999)}}}`, '500 levels'],
  ['a long chain of else', `{{ if 0 }}${'{{ else if 0 }}'.repeat(99999)}{{ end }}`, '500 levels'],
])('%s ends at a limit, and other templates render', (_, template, limit) => {
  const { result, reasons, objects } = render({ 'templates/z.yaml': template, 'templates/a.yaml': 'kind: Sound' });
  expect(result.problems).toMatchObject([{ kind: 'broken', at: { file: '/chart/templates/z.yaml' } }]);
  expect(reasons).toContain(limit);
  expect(objects).toEqual([{ kind: 'Sound' }]);
});

test('an archive that unpacks large is refused', () => {
  const { reasons } = render({ 'charts/a.tgz': archive({ 'a/zeros': Buffer.alloc(LIMITS.unpackedArchiveBytes) }) });
  expect(reasons).toContain('100 MB');
});

test('a file in an archive has the size limit of any file', () => {
  const files = { 'a/Chart.yaml': 'name: a\nversion: 1.0.0', 'a/values.yaml': Buffer.alloc(LIMITS.fileBytes + 1, '#') };
  expect(render({ 'charts/a.tgz': archive(files) }).reasons).toContain('32 MB');
});

test.each(['{{ hunter2 }}', '{{ $hunter2 }}'])('a value that `tpl` cannot parse is not quoted: %s', (password) => {
  const { reasons } = render({ 'values.yaml': `a: "x${password}"`, 'templates/a.yaml': 'a: {{ tpl .Values.a . }}' });
  expect(reasons).toContain('syntax error');
  expect(reasons).not.toContain('hunter2');
  expect(render({ 'templates/a.yaml': `a: ${password}` }).reasons).toContain('hunter2');
});

test('many passwords from one master password are ordinary', () => {
  const template = '{{ range until 500 }}\np{{ . }}: {{ derivePassword 1 "long" "p" "u" (print .) | quote }}{{ end }}';
  const [passwords] = render({ 'templates/a.yaml': template }).objects;
  expect(new Set(Object.values(passwords!)).size).toBe(500);
});

test('50,000 variables are ordinary, and an inner one hides its namesake only within its block', () => {
  const declarations = Array.from({ length: 50_000 }, (_, index) => `{{ $v${index} := ${index} }}`).join('');
  const uses = '{{ if 1 }}{{ $v7 := 0 }}a: {{ $v7 }}{{ end }}\nb: {{ $v7 }}';
  expect(render({ 'templates/a.yaml': declarations + uses }).objects).toEqual([{ a: 0, b: 7 }]);
});

test('a pattern that would backtrack is ordinary', () => {
  expect(
    render({ 'templates/a.yaml': 'a: {{ repeat 5000 "a" | printf "%s!" | regexMatch "^(a+)+$" }}' }).objects,
  ).toEqual([{ a: false }]);
});

test.each(['{{ toYaml .Values.env | nindent 2 }}', '{{ range .Values.env }}\n- name: {{ .name | quote }}{{ end }}'])(
  'a list of 20,000 entries is ordinary: %j',
  (list) => {
    const { result, show } = render({
      'values.yaml': `env:\n${'- name: A\n'.repeat(20_000)}`,
      'templates/a.yaml': `env: ${list}`,
    });
    const rendered = result.documents[0]!;
    const origins = itemsAt(rendered.document.root, 'env').map((item) => rendered.originOf(fieldOf(item, 'name')!));
    expect(new Set(origins.map(({ start }) => start)).size).toBe(20_000);
    expect(show(origins.at(-1)!)).toBe('values.yaml:20001 A');
  },
);
