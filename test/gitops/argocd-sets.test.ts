import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { application, chart, ELSEWHERE, envChart, HERE, object, repository } from '../support/declarations';
import { check } from '../support/project';

const REPEATS_A = 'env:\n  - name: A\n    value: "2"\n';

/** A set of `envChart`, whose generators start on line 7. */
function set(generators: string, helm: string, more = '') {
  const indent = (text, width) => text.replace(/^\n/, '').replace(/^/gm, ' '.repeat(width));
  return `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: shop }
spec:
  goTemplate: true
  generators:
${indent(generators, 4)}
  template:
    metadata: { name: 'shop-{{ .name | default .path.basename }}' }
    spec:
      source:
        repoURL: ${HERE}
        path: api
        helm:
${indent(helm, 10)}
${indent(more, 2)}
`;
}

const withSet = (text, files = {}, changes = {}) => repository({ ...envChart(), 'set.yaml': text, ...files }, changes);
const git = (fields, url = HERE) => `- git: { repoURL: '${url}', revision: HEAD, ${fields} }`;
const TWO = '- list: { elements: [{ name: a }, { name: b }] }';
const BY_FOLDER = set(git('directories: [{ path: envs/* }]'), "valueFiles: ['/{{ .path.path }}/values.yaml']");
const BY_FILE = set(git("files: [{ path: 'envs/*.yaml' }]"), 'values: |\n  env: {{- toYaml .env | nindent 2 }}');

async function states(files, selection = {}) {
  const { deployments } = await files.check(selection);
  return deployments
    .filter(({ tool }) => tool === 'argocd')
    .map(({ name, state, gap }) => [`${name} ${state}`, gap?.reason ?? []].flat().join(': '));
}

describe('a finding lands', () => {
  const elements =
    '- list:\n    elements:\n      - { name: a, key: B }\n      - { name: b, key: A } #@ duplicate-env A warning';

  test.each([
    ["valuesObject: { env: [{ name: '{{ .key }}' }] }"],
    ["parameters: [{ name: 'env[0].name', value: '{{ .key }}' }]"],
    ['values: |\n  env:\n    - name: {{ .key | quote }}'],
  ])("on the generator's element: %j", (helm) => check({ ...envChart(), 'set.yaml': set(elements, helm) }));

  test('on the line of the template, between its tags', () => {
    const helm = `values: |
  name: {{ .name }}
  env:
    {{- if .name }}
    - name: A_{{ .name }}
    - name: A #@ duplicate-env A warning
    {{- end }}`;
    return check({ ...envChart(), 'set.yaml': set(TWO, helm) });
  });

  test('inside a templatePatch', () => {
    const patch = `templatePatch: |
  {{- if eq .name "b" }}
  spec:
    source:
      helm:
        valuesObject:
          env:
            - name: A #@ duplicate-env A warning
  {{- end }}`;
    return check({ ...envChart(), 'set.yaml': set(TWO, 'releaseName: api', patch) });
  });

  test("in a git generator's file", () =>
    check({
      ...envChart(),
      'set.yaml': BY_FILE,
      'envs/a.yaml': 'name: a\nenv:\n  - name: B\n  - name: A #@ duplicate-env A warning\n',
    }));

  test('in the values of a chart that prints the set', () =>
    check({
      ...envChart(),
      ...chart(
        'sets',
        {
          'set.yaml': set('- list: { elements: ELEMENTS }', 'values: |\n  env:\n    - name: {{ .key }}')
            .replace(/\{\{.*?\}\}/g, '{{ `$&` }}')
            .replace('ELEMENTS', '{{ toJson .Values.apps }}'),
        },
        'apps:\n  - { name: a, key: A } #@ duplicate-env A warning\n',
      ),
    }));

  test('on the same line, however the file is saved', async () => {
    const text = set(TWO, 'values: |\n  env:\n    - name: {{ .name }}\n    - name: A');
    const saved = Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    expect(await withSet(saved).findings()).toEqual(['set.yaml:18 duplicate-env A']);
  });
});

test('an Application keeps its id wherever its element stands', () =>
  fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(['a', 'b', 'c'], { minLength: 1 }), async (names) => {
      const generator = `- list: { elements: ${JSON.stringify(names.map((name) => ({ name })))} }`;
      const { deployments } = await withSet(set(generator, '{}')).check();
      expect(deployments.map(({ id }) => id).sort()).toEqual(
        names.map((name) => `argocd:set.yaml:ApplicationSet/shop/shop-${name}`).sort(),
      );
    }),
    { numRuns: 3 },
  ));

describe('a git generator', () => {
  test('passes over a folder that git ignores', async () => {
    const files = withSet(BY_FOLDER, {
      'envs/a/values.yaml': '',
      'envs/b/values.yaml': REPEATS_A,
      '.gitignore': 'envs/b',
    });
    expect(await states(files)).toEqual(['shop-a checked']);
  });

  test('reads another repository once that is downloaded', async () => {
    const files = withSet(
      BY_FILE.replace(HERE, ELSEWHERE)
        .replace('.env', '(.env | default list)')
        .replace('env: {{-', '{{ if .env }}env: {{-')
        .replace('2 }}', '2 }}{{ end }}'),
    );
    expect(await states(files)).toEqual([expect.stringMatching(/^shop (partial|not-checked): .*mergelint fetch/)]);
    const source = { kind: 'git', url: ELSEWHERE, reference: { kind: 'any', value: '' } };
    files.fetched(source, { 'envs/a.yaml': `name: a\n${REPEATS_A}` });
    expect(await states(files)).toEqual(['shop-a checked']);
    expect(await files.findings()).toEqual([
      expect.stringMatching(/^(set|api\/templates\/app).yaml:\d+ duplicate-env A/),
    ]);
  });

  test('has its file select the Application that it makes', async () => {
    const helm = "valueFiles: ['/{{ .file }}']";
    const files = withSet(set(git("files: [{ path: 'envs/*.json' }]"), helm), {
      'envs/a.json': '{ "name": "a", "file": "one.yaml" }',
      'envs/b.json': '{ "name": "b", "file": "one.yaml" }',
      'one.yaml': '',
    });
    expect(await states(files, { paths: ['envs/a.json'] })).toEqual(['shop-a checked']);
  });

  test('reads nothing outside the repository', async () => {
    const files = withSet(set(git("files: [{ path: '../*/set.yaml' }]"), '{}'));
    expect(await states(files)).toEqual(['shop checked']);
  });
});

describe('a generator that needs a cluster', () => {
  const CLUSTERS = '- clusters: { selector: { matchLabels: { tier: prod } } }';
  const keys = async (files) => (await files.findings()).filter((each) => !each.includes('not-checked'));

  test('is checked with stand-ins, which repeat only themselves', async () => {
    const entries = ['{{ .metadata.labels.a }}', '{{ index .metadata.labels "b" | default "A" }}', '{{ .server }}'];
    const withEntries = (names) =>
      withSet(set(CLUSTERS, `valuesObject: ${JSON.stringify({ env: names.map((name) => ({ name })) })}`));
    expect(await states(withEntries(entries))).toEqual([expect.stringMatching(/^shop partial: .*clusters/)]);
    expect(await keys(withEntries(entries))).toEqual([]);
    expect(await keys(withEntries([...entries, 'A']))).toEqual(['set.yaml:15 duplicate-env A']);
  });

  test('knows the labels that it selects by', async () => {
    const files = withSet(set(CLUSTERS, "valueFiles: ['/envs/{{ .metadata.labels.tier }}.yaml']"), {
      'envs/prod.yaml': REPEATS_A,
    });
    expect(await keys(files)).toEqual(['envs/prod.yaml:2 duplicate-env A']);
  });

  test("in a matrix, lets a git generator match any cluster's files", async () => {
    const generators = `- matrix:\n    generators:\n      - clusters: {}\n      ${git("files: [{ path: 'envs/{{ .name }}.yaml' }]")}`;
    const files = withSet(set(generators, 'values: |\n  env: {{- toYaml .env | nindent 2 }}'), {
      'envs/a.yaml': REPEATS_A,
    });
    expect(await keys(files)).toEqual(['envs/a.yaml:2 duplicate-env A']);
  });

  test.each(['{{ .name }}/*', 'gone/{{ .name }}'])('in a matrix, does not guess at the folders %s', async (path) => {
    const generators = `- matrix:\n    generators:\n      - clusters: {}\n      ${git(`directories: [{ path: '${path}' }]`)}`;
    const files = withSet(set(generators, "valueFiles: ['/{{ .path.path }}/a.yaml']"), { 'envs/a/a.yaml': REPEATS_A });
    expect(await states(files)).toEqual([expect.stringMatching(/^shop partial/)]);
    expect(await keys(files)).toEqual([]);
  });

  test('in a merge, is checked with each override and without', async () => {
    const generators = `- merge:
    mergeKeys: [server]
    generators:
      - clusters: { values: { key: B } }
      - list: { elements: [{ server: one, values: { key: A } }] }`;
    const files = withSet(set(generators, "valuesObject: { env: [{ name: '{{ .values.key }}' }] }"));
    expect(await states(files)).toEqual(Array(2).fill(expect.stringMatching(/^shop partial/)));
    expect(await keys(files)).toEqual(['set.yaml:11 duplicate-env A']);
  });

  test('names no remote source by a stand-in', async () => {
    const files = withSet(set('- scmProvider: {}', '{}').replace(HERE, "'{{ .url }}'").replace('.name', '.repository'));
    expect(await states(files)).toEqual([expect.stringMatching(/^shop not-checked: .*repositories/)]);
  });

  test('keeps automatic fixes out of the files that a stand-in hides', async () => {
    const twice = 'env:\n  - { name: B, value: "1" }\n  - { name: B, value: "1" }\n';
    const fixed = async (valueFile) => {
      const files = withSet(set('- clusters: {}', `valueFiles: ['${valueFile}']`), {
        ...envChart('other'),
        'other.yaml': application('other', { path: 'other', helm: { valueFiles: ['/envs/a.yaml'] } }),
        'envs/a.yaml': twice,
      });
      return (await files.fix('unsafe')).changes.length;
    };
    expect([await fixed('/more/{{ .name }}.yaml'), await fixed('/envs/{{ .name }}.yaml')]).toEqual([1, 0]);
  });
});

describe('what cannot be generated', () => {
  const many = (count) =>
    `- list: { elements: [${Array.from({ length: count }, (_, index) => `{ name: a${index} }`)}] }`;

  test.each([
    ['an unknown generator', set('- lists: {}', '{}'), /no generator that mergelint knows/],
    ['no generator', set('[]', '{}'), /no generator that mergelint knows/],
    ['elements that are no mappings', set('- list: { elements: [a] }', '{}'), /not a list of mappings/],
    ['a syntax error', set(TWO, "releaseName: '{{ .name'"), /No Application was made of this template/],
    ['a patch that is no YAML', set(TWO, '{}', 'templatePatch: "a: ["'), /cannot be read as YAML/],
    ['a patch that is no mapping', set(TWO, '{}', 'templatePatch: "- a"'), /not a mapping/],
    ['a broken file', set(git("files: [{ path: 'envs/*.json' }]"), '{}'), /not a mapping or a list of mappings/],
    [
      'an endless template',
      set(TWO, "releaseName: '{{ range 100000 }}{{ range 100000 }}{{ end }}{{ end }}'"),
      /limit of 3,000,000 steps/,
    ],
  ])('is named: %s', async (_, text, reason) => {
    expect(await states(withSet(text, { 'envs/a.json': '3' }))).toEqual([
      expect.stringMatching(new RegExp(`^shop not-checked: .*${reason.source}`)),
    ]);
  });

  test('does not hold up the other elements, and quotes no value', async () => {
    const helm = `releaseName: '{{ if eq .name "a" }}{{ fail .secret }}{{ end }}'`;
    const all = await states(withSet(set('- list: { elements: [{ name: a, secret: hunter2 }, { name: b }] }', helm)));
    expect(all.sort()).toEqual([expect.stringMatching(/^shop not-checked/), 'shop-b checked']);
    expect(all.join()).not.toContain('hunter2');
  });

  test('stops at the limit of Applications', async () => {
    const generator = JSON.parse(
      `{ "list": { "elements": [${many(32)
        .match(/a\d+/g)
        .map((name) => `{ "a": "${name}" }`)}] } }`,
    );
    const second = JSON.parse(JSON.stringify(generator).replaceAll('"a":', '"b":'));
    const spec = {
      generators: [{ matrix: { generators: [generator, second] } }],
      template: { metadata: { name: '{{a}}{{b}}' } },
    };
    const all = await states(withSet(object('argoproj.io/v1alpha1', 'ApplicationSet', 'shop', { spec })));
    expect([all.length, all.filter((each) => each.includes('limit of 1,000')).length]).toEqual([1001, 1]);
  });
});

describe('--since', () => {
  const codes = async (files) => (await files.findings({ since: 'HEAD' })).map((each) => each.replace(/:\d+/, ''));

  test('sees a new folder, and leaves the old ones alone', async () => {
    const files = withSet(BY_FOLDER, { 'envs/a/values.yaml': REPEATS_A }, { 'envs/b/values.yaml': REPEATS_A });
    const { findings } = await files.check({ since: 'HEAD', paths: ['envs/b'] });
    expect(findings.map(({ at, code }) => `${files.place(at)} ${code}`)).toEqual([
      'envs/b/values.yaml:2 duplicate-env',
    ]);
  });

  test("predicts what removing a repeat from a generator's file does", async () => {
    const files = withSet(BY_FILE, { 'envs/a.yaml': `name: a\n${REPEATS_A}` }, { 'envs/a.yaml': 'name: a\nenv: []\n' });
    const { findings } = await files.check({ since: 'HEAD' });
    expect(findings).toMatchObject([
      { code: 'deploy-diverges', message: expect.stringContaining('argocd app sync shop-a') },
    ]);
  });

  test('sees an override file that is deleted', async () => {
    const files = withSet(set(TWO, '{}'), {
      'api/.argocd-source-shop-b.yaml': `helm:\n  values: |\n    env: [{ name: A }]\n`,
    });
    files.git('rm', '--quiet', 'api/.argocd-source-shop-b.yaml');
    expect(await codes(files)).toEqual([expect.stringMatching(/deploy-diverges/)]);
  });
});

describe('a fix', () => {
  const entries = (...names) => names.map((name) => `    - { name: '${name}', value: "1" }`).join('\n');

  test('removes a line of the template that every Application repeats', async () => {
    const files = withSet(set(TWO, `valuesObject:\n  env:\n${entries('B', '{{ .name }}', 'B')}`));
    await files.fix('unsafe');
    expect(files.read('set.yaml').match(/name: 'B'/g)).toHaveLength(1);
    expect(await files.findings()).toEqual([]);
  });

  test('leaves a line of the template that another Application needs', async () => {
    const files = withSet(set(TWO, `valuesObject:\n  env:\n${entries('a', '{{ .name }}')}`));
    const before = files.read('set.yaml');
    expect(await files.findings()).toEqual([expect.stringMatching(/duplicate-env a$/)]);
    await files.fix('unsafe');
    expect(files.read('set.yaml')).toBe(before);
  });

  test("removes a repeat from a generator's file", async () => {
    const files = withSet(BY_FILE, { 'envs/a.yaml': `name: a\nenv:\n${entries('B', 'B')}\n` });
    await files.fix('unsafe');
    expect(files.read('envs/a.yaml')).toBe(`name: a\nenv:\n${entries('B')}\n`);
  });
});
