import { describe, expect, test } from 'vitest';
import { renderChart } from '../../server/src/helm/render';
import { chartYaml, newCache, render } from './support';

const SOUND = { 'templates/sound.yaml': 'kind: Sound' };

describe('a failing template is reported at its line, and the others render', () => {
  test.each([
    ['a:\n  {{ .Values.a.b }}', '2 {{ .Values.a.b }}', '`.Values.a` is not set, so it has no field `b`'],
    ['\n{{ upper 1 }}', '2 {{ upper 1 }}', "in `upper`, a string is expected, and the value's type is `int`"],
    ['\n{{ if true }}', '2 {{ if true }}', '`if` has no `end`'],
    ['\n{{ nope }}', '2 nope', 'there is no function `nope`'],
    ['\n{{ fail "Pick\\n  one" }}', '2 {{ fail "Pick\\n  one" }}', 'refuses these values: "Pick one"'],
    ['a: 1\nb: c: d', '2 c', 'renders to YAML that Helm refuses'],
  ])('%j', (template, at, reason) => {
    const { problems, reasons, objects } = render({ ...SOUND, 'templates/a.yaml': template });
    expect(problems).toEqual([`broken templates/a.yaml:${at}`]);
    expect(reasons).toContain(reason);
    expect(objects).toEqual([{ kind: 'Sound' }]);
  });

  test('once for a helper, whose sound neighbours stay usable', () => {
    const { problems, objects } = render({
      'templates/_h.tpl': '{{ define "open" }}{{ if true }}{{ end }}\n{{ define "sound" }}Sound{{ end }}',
      'templates/a.yaml': '{{ include "open" . }}',
      'templates/b.yaml': 'kind: {{ include "sound" . }}',
    });
    expect(problems).toEqual(['broken templates/_h.tpl:1 {{ define "open" }}']);
    expect(objects).toEqual([{ kind: 'Sound' }]);
  });

  test.each(['{{ fail "no" }}', '{{ if }}'])('and not in the workload that takes its checksum: %s', (config) => {
    const { problems, objects } = render({
      'templates/config.yaml': config,
      'templates/pod.yaml': 'kind: Pod\nsum: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}',
    });
    expect(problems).toEqual([`broken templates/config.yaml:1 ${config}`]);
    expect(objects).toMatchObject([{ kind: 'Pod' }]);
  });

  test('in the values file that holds it', () => {
    const { problems } = render({
      '/user.yaml': 'text: |\n  a\n  {{ .Values.a.b }}\n',
      'templates/a.yaml': '{{ tpl .Values.text . }}',
    });
    expect(problems).toEqual(['broken /user.yaml:3 {{ .Values.a.b }}']);
  });
});

test.each([
  'fail (printf "bad %s" .Values.secret)',
  'fail (print "bad " (.Values.secret | b64enc | b64dec | upper | lower))',
  'fail (cat "bad" (toJson .Values) (keys .Values.byName) (splitList "," .Values.secret))',
  'fail (tpl .Values.secret .)',
  'fail (regexReplaceAll "(.*)" .Values.secret "bad $1")',
  'fail (print (semver .Values.version).Prerelease (semver .Values.version))',
  'fail (.Files.Get "secret.txt")',
  'required .Values.secret nil',
  'include .Values.secret .',
  'semverCompare .Values.secret .Values.secret',
])('no value reaches the message of %s', (action) => {
  const values = 'secret: hunter2\nversion: 1.0.0-hunter2\nbyName: { hunter2: 1 }';
  const { reasons } = render({
    '/user.yaml': values,
    'secret.txt': 'hunter2',
    'templates/a.yaml': `a: {{ ${action} }}`,
  });
  expect(reasons).not.toBe('');
  expect(reasons).not.toContain('hunter2');
});

test('a broken values file stops the render', () => {
  const { result, problems } = render({ ...SOUND, '/user.yaml': 'a: 1\nb: c: d' });
  expect(problems).toEqual([expect.stringMatching(/^broken \/user.yaml:2/)]);
  expect(result).toMatchObject({ documents: [], problems: [{ isYamlSyntax: true }] });
  expect(render({ ...SOUND, '/user.yaml': '- a' }).problems).toEqual(['broken /user.yaml:1']);
});

test('a library chart renders nothing, and only a strict render minds', () => {
  const chart = { ...SOUND, 'Chart.yaml': chartYaml('lib', 'type: library') };
  expect(render(chart)).toMatchObject({ objects: [], problems: [] });
  expect(render(chart, { mode: 'strict' }).problems).toEqual(['broken Chart.yaml:4 library']);
});

describe('required', () => {
  test('gives stand-ins that never collide', () => {
    const template =
      'a: [{{ range until 2 }}{{ required "Name it" nil }}, {{ required "Number it" nil | int }}, {{ end }}]';
    const { problems, objects } = render({ 'templates/a.yaml': template });
    expect(problems).toEqual([
      'assumed templates/a.yaml:1 {{ required "Name it" nil }}',
      expect.stringMatching(/^assumed/),
    ]);
    expect(new Set((objects[0] as { a: unknown[] }).a).size).toBe(4);
  });

  test('goes on past a loop over a required list', () => {
    const { problems, objects } = render({ 'templates/a.yaml': 'a: [{{ range required "x" nil }}1{{ end }}]' });
    expect([problems, objects]).toEqual([[expect.stringMatching(/^assumed/)], [{ a: [] }]]);
  });

  test.each(['{{ (required "x" nil).host }}', 'a: 1\n{{ required "x" nil | toYaml }}'])(
    'is out of reach where the stand-in fails: %j',
    (template) => {
      expect(render({ 'templates/a.yaml': template }).result.problems.map(({ kind }) => kind)).toEqual([
        'assumed',
        'out-of-reach',
      ]);
    },
  );
});

describe('a dependency that is not vendored', () => {
  const needing = (repository: string) => ({
    ...SOUND,
    'Chart.yaml': chartYaml('app', `dependencies:\n  - name: common\n    version: 9.x\n    repository: ${repository}`),
    'templates/a.yaml': 'kind: {{ include "common.kind" . }}',
    'templates/b.yaml': 'kind: {{ .Values.common.deep.kind }}',
    '/common/Chart.yaml': 'name: common\nversion: 9.1.0',
    '/common/values.yaml': 'deep: { kind: B }',
    '/common/templates/_h.tpl': '{{ define "common.kind" }}A{{ end }}',
  });
  const remote = needing('oci://example.com');

  test('is one problem, with the failures that follow from it', () => {
    const { problems, reasons, objects } = render({ ...remote, 'templates/c.yaml': '{{ .Values.a.b }}' });
    expect(problems).toEqual(['out-of-reach Chart.yaml:5 common', 'broken templates/c.yaml:1 {{ .Values.a.b }}']);
    expect(reasons).toContain('the 2 templates that need it');
    expect(objects).toEqual([{ kind: 'Sound' }]);
  });

  test('is taken from file://, except by a strict render', () => {
    expect(render(needing('file://../common'))).toMatchObject({ problems: [], objects: { length: 3 } });
    expect(render(needing('file://../common'), { mode: 'strict' }).problems).toEqual([
      'out-of-reach Chart.yaml:5 common',
    ]);
  });

  test('is taken from the repository, and says from where', () => {
    const { problems, reasons, objects } = render(remote, { findChart: (name) => `/${name}` });
    expect(problems).toEqual(['assumed Chart.yaml:5 common']);
    expect(reasons).toContain('`../common`');
    expect(objects).toHaveLength(3);
  });

  test.each(['oci://example.com', 'file://../common'])(
    'is absent where the chart for %s is another version',
    (from) => {
      const { problems, reasons, objects, result } = render(
        { ...needing(from), '/common/Chart.yaml': chartYaml('common') },
        { findChart: () => '/common' },
      );
      expect(problems).toEqual(['out-of-reach Chart.yaml:5 common']);
      expect(reasons).toContain('is at `../common` with version `1.0.0`, where `9.x` is wanted');
      expect([objects, result.absent]).toEqual([[{ kind: 'Sound' }], ['common']]);
    },
  );

  test('is absent where the chart of that name is broken, but a template of one that fits is at fault itself', () => {
    const request = { findChart: () => '/common' };
    expect(render({ ...remote, '/common/values.yaml': '[' }, request).problems).toEqual([
      'out-of-reach Chart.yaml:5 common',
    ]);
    expect(render({ ...remote, '/common/templates/a.yaml': '{{ fail "renamed" }}' }, request).problems).toEqual([
      'assumed Chart.yaml:5 common',
      'broken /common/templates/a.yaml:1 {{ fail "renamed" }}',
    ]);
  });

  test('is not the chart itself', () => {
    expect(render(remote, { findChart: () => '/chart' }).problems).toEqual(['out-of-reach Chart.yaml:5 common']);
  });
});

test('a vendored chart of another version is rendered without its alias, as in Helm, and reported', () => {
  const chart = (fields) => ({
    'Chart.yaml': chartYaml('app', `dependencies: [{ name: db, ${fields} }]`),
    'charts/db/Chart.yaml': chartYaml('db'),
    'charts/db/templates/a.yaml': 'kind: {{ .Chart.Name }}',
  });
  const outdated = chart('version: 2.0.0, alias: other');
  expect(render(outdated)).toMatchObject({
    objects: [{ kind: 'db' }],
    problems: ['assumed Chart.yaml:4 db'],
    reasons: expect.stringMatching(/version `1.0.0`, where `2.0.0` is wanted.*without the alias `other`/),
  });
  expect(render(outdated, { mode: 'strict' })).toMatchObject({ objects: [{ kind: 'db' }], problems: [] });
  expect(render(chart('repository: ""')).problems).toEqual([]);
});

describe('links', () => {
  const linked = (template: string, links: Record<string, string>) => {
    const { files } = render({ 'templates/a.yaml': template, 'key.txt': 'private' });
    const view = Object.assign(files, { realPath: (path: string) => links[path] ?? path });
    return renderChart(newCache(), view, { chart: '/chart', values: [], mode: 'lenient' });
  };

  test('out of the chart are not read by .Files', () => {
    const { documents, problems } = linked('a: {{ .Files.Get "key.txt" }}{{ toString (index .Files "key.txt") }}', {
      '/chart/key.txt': '/chart-keys/key.txt',
    });
    expect(documents[0]?.document.text).toBe('a: ');
    expect(problems).toMatchObject([{ kind: 'assumed', reason: expect.stringContaining('`key.txt` is a link') }]);
  });

  test('are followed to a template', () => {
    expect(linked('kind: A', { '/chart/templates/a.yaml': '/shared/a.yaml' })).toMatchObject({
      documents: { length: 1 },
      problems: [],
    });
  });
});
