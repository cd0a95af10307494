import { describe, expect, test } from 'vitest';
import { duplicateMappingKey } from '../../server/src/rules/duplicate-mapping-key';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { CHART, container, deployment } from '../support/manifests';
import { check, project } from '../support/project';

const object = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;
const custom = (spec) => `apiVersion: example.com/v1\nkind: Thing\n${spec}\n`;

/** `fix` leaves the text alone, and the first quick fix has this title and gives this text. */
async function expectOffer(text, title, fixed) {
  const files = project(text);
  const index = (await files.findings()).findIndex((finding) => finding.includes('duplicate-mapping-key'));
  const fixes = await files.fixes({}, index);
  expect(fixes[0]).toMatchObject({ title, text: fixed });
  expect(fixes.filter((fix) => fix.isAutomatic || fix.title.includes('no effect'))).toEqual([]);
  await files.fix('unsafe');
  expect(files.read()).toBe(text);
}

describe('the finding', () => {
  function hazards(text, kind, deploy) {
    const document = parseDocument(text);
    const resource = { apiVersion: kind && 'v1', kind, name: '', root: document.root, source: { document } };
    return [...duplicateMappingKey.check({ resource, lists: [], deploy })].map(({ severity, message }) => [
      severity,
      message({ where: () => 'line N' }),
    ]);
  }

  test('names the winner, and does not look into what is overridden', async () => {
    const [finding] = await check(
      container('env: [{ name: A }, { name: A }]\nenv: [] #@ duplicate-mapping-key env warning'),
    );
    expect(finding.message).toMatch(/^The key `env` is written twice; line 13 wins/);
    expect(finding.list).toBe('spec.template.spec.containers[0]');
  });

  test('is info for equal values, but an error under Flux', () => {
    expect(hazards('a: 1\na: 1', 'Pod', {})).toEqual([['info', expect.stringContaining('with the same value')]]);
    expect(hazards('a: 1\na: 1', 'Pod', { tool: 'flux-helm' })[0][0]).toBe('error');
    expect(hazards('a: 1\na: 1\na: 2', 'Pod', {}).map(([severity]) => severity)).toEqual(['warning', 'warning']);
  });

  test('speaks only of Helm in a values file', () => {
    expect(hazards('kind: a\nb: 1\nkind: b\nb: 1', '', { tool: 'flux-helm' })).toEqual([
      ['warning', 'The key `kind` is written twice; line N wins. Helm silently drops the other.'],
      ['info', 'The key `b` is written twice with the same value. Helm reads only the last.'],
    ]);
  });

  test('treats `__proto__` as a key like any other', () =>
    check(
      'apiVersion: v1\nkind: ConfigMap\ndata:\n  __proto__: a\n  constructor: a\n  __proto__: b #@ duplicate-mapping-key __proto__ warning',
    ));
});

describe('a shadowed block', () => {
  test.each([
    [
      'a list',
      'env:\n# First\n- name: A\nargs: []\nenv:\n  - name: B',
      'args: []\nenv:\n  # First\n  - name: A\n  - name: B',
    ],
    [
      'lists that share an entry',
      'env:\n  - name: A\n  - name: B\nenv:\n  - name: A\n  - name: C',
      'env:\n  - name: A\n  - name: C\n  - name: B',
    ],
    [
      'nested mappings',
      'resources:\n  limits:\n    # Peak\n    cpu: 1 # core\nresources:\n  limits:\n    memory: 1Gi',
      'resources:\n  limits:\n    memory: 1Gi\n    # Peak\n    cpu: 1 # core',
    ],
    [
      'a nested empty value',
      'resources:\n  limits:\n    cpu: 1\nresources:\n  limits:',
      'resources:\n  limits:\n    cpu: 1',
    ],
    ['an empty winner', 'env:\n  - name: A\nenv:', 'env:\n  - name: A'],
    [
      'a winner in brackets',
      'env:\n  - name: A # first\nenv: [{ name: B }]',
      'env:\n  - name: A # first\n  - { name: B }',
    ],
    ['arguments', 'args: [-a, "1"]\nargs: [-b, "1"]', 'args: [-a, "1", -b, "1"]'],
    [
      'a TCP and a UDP port',
      'ports: [{ containerPort: 53 }]\nports: [{ containerPort: 53, protocol: UDP }]',
      'ports: [{ containerPort: 53 }, { containerPort: 53, protocol: UDP }]',
    ],
  ])('is merged, and never removed automatically: %s', (_, before, after) =>
    expectOffer(container(before), 'Merge the two blocks', container(after)),
  );

  test('is merged below a list entry', () =>
    expectOffer(
      custom(
        'rules:\n  - host: a\n    http:\n      paths:\n        - path: /a\n    http:\n      paths:\n        - path: /b',
      ),
      'Merge the two blocks',
      custom('rules:\n  - host: a\n    http:\n      paths:\n        - path: /a\n        - path: /b'),
    ));

  test('says so where the merge loses a value', () =>
    expectOffer(
      container('env: [{ name: A, value: a }, { name: B }]\nenv: [{ name: A, valueFrom: {} }]'),
      'Merge the two blocks, keeping the later value where they differ',
      container('env: [{ name: A, valueFrom: {} }, { name: B }]'),
    ));

  test.each([
    [container('env: [{ name: A, value: a }]\nenv: [{ name: A, value: b }]'), '`env`, which deletes its entries'],
    [container('image: example.com/app:2'), '`image`, which deletes its value'],
    [container('resources:\n  limits:\n    cpu: 1\n    cpu: 2'), '`cpu`, which deletes its value'],
    [`${object('a')}data:\n  a: |\n    one\n    two\n  a: three\n`, '`a`, which deletes its value'],
    [custom('a: { b: 1, b: 2 }\na: { b: 2 }'), '`a`, which deletes its entries'],
  ])('with nothing to merge, its removal says what it deletes: %#', async (text, words) => {
    const [first] = await project(text).fixes();
    expect(first).toMatchObject({ title: `Remove the earlier ${words}`, isAutomatic: false });
  });

  test.each([
    [custom('replicas: 1\nreplicas: 2'), custom('replicas: 2')],
    [container('env: [{ name: A }]\nenv: [{ name: B }, { name: A }]'), container('env: [{ name: B }, { name: A }]')],
    [container('env:\nenv: [{ name: A }]'), container('env: [{ name: A }]')],
    [container('image: example.com/app:1'), container('').trimEnd() + '\n'],
  ])('is removed where that deletes nothing: %#', async (before, after) => {
    const files = project(before);
    await files.fix('safe');
    expect(files.read()).toBe(after);
  });

  const chart = (fields) => `${CHART}-- values.yaml --\na: x\non: true\n-- templates/app.yaml --\n${container(fields)}`;

  test('keeps the actions of a template', async () => {
    const [first] = await project(chart('env:\n  - name: A\n    value: {{ .Values.a }}\nenv:\n  - name: B')).fixes();
    expect(first.text).toBe(container('env:\n  - name: A\n    value: {{ .Values.a }}\n  - name: B'));
  });

  test('is not merged across a condition', async () => {
    const fixes = await project(chart('env:\n  - name: A\n{{- if .Values.a }}\nenv:\n  - name: B\n{{- end }}')).fixes();
    expect(fixes.filter(({ title }) => title.startsWith('Merge'))).toEqual([]);
  });
});

describe('a forgotten dash', () => {
  // `+` is where the dash is missing.
  const [without, withDash] = [(text) => text.replaceAll('+', ' '), (text) => text.replaceAll('+', '-')];

  test.each([
    container('ports:\n  - containerPort: 80\n  + containerPort: 81'),
    container('ports:\n  - containerPort: 53\n  + containerPort: 53\n    protocol: UDP'),
    container('env:\n  - name: A\n    value: a\n  + name: B\n    value: b\n  + name: C\n    value: b'),
    container('env:\n  - name: A\n    value: a\n  + name: B\n    valueFrom: {}'),
    container('env:\n  - name: A\n    value: a\n  + valueFrom: {}\n    name: B'),
    container('env:\n  - value: a\n    name: A\n  + value: b\n    name: B'),
    container('env:\n  - name: A\n    # Why\n    value: a\n  + name: B'),
    container('envFrom:\n  - secretRef: { name: a }\n  + secretRef: { name: b }'),
    container('volumeMounts:\n  - name: a\n    mountPath: /a\n  + mountPath: /b\n    name: b'),
    deployment('imagePullSecrets:\n- name: a\n+ name: b'),
    deployment('volumes:\n- name: a\n  emptyDir: {}\n+ configMap: { name: b }\n  name: b'),
    deployment('containers:\n- image: a\n  imagePullPolicy: Never\n  name: a\n+ args: [b]\n  image: b\n  name: b'),
    deployment('tolerations:\n- key: a\n  operator: Exists\n\n+ effect: NoSchedule\n  key: b'),
    custom('rules:\n- apiGroups: [""]\n  verbs: [get]\n+ apiGroups: [""]\n  verbs: [get, list]'),
    'apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n+ apiVersion: v1\n  kind: Secret\n',
  ])('is added where the entry starts, and nothing is automatic: %#', (text) =>
    expectOffer(without(text), 'Add the missing `-`', withDash(text)),
  );

  test('is a pair of braces in flow style', () =>
    expectOffer(
      container('env: [{ name: A, value: a, name: B }]'),
      'Add the missing `-`',
      container('env: [{ name: A, value: a }, { name: B }]'),
    ));

  test.each([
    ['a template', '', 'env:\n  - name: A\n    value: {{ .Chart.Name }}\n  + name: B'],
    ['a string of the values', 'env: |\n  - name: A\n  + name: B\n', 'env: {{- tpl .Values.env . | nindent 12 }}'],
  ])('is added in %s', async (_, values, fields) => {
    const files = project(
      without(`${CHART}-- values.yaml --\n${values}-- templates/app.yaml --\n${container(fields)}`),
    );
    expect((await files.fixes())[0].text).toBe(withDash(values || container(fields)));
  });

  test.each(['image: b', 'image: b\nenv: []\nenv: [{ name: A }]', 'env:\n  - name: A\n    value: a\n    value: b'])(
    'is not suspected where one entry has a field twice: %j',
    async (fields) => {
      const { findings } = await project(container(fields)).check();
      expect(findings[0].message).not.toContain('may be missing');
    },
  );

  test('stops other rules from removing the entries that it joins', async () => {
    const text = container('env:\n  - name: A\n    name: B\n  - name: B\n    value: b');
    const files = project(text);
    await files.fix('unsafe');
    expect(files.read()).toBe(text);
  });
});

test.each([
  ['two objects', object('a') + object('b')],
  ['an object and a list', `${object('a')}apiVersion: v1\nkind: List\nitems: [{ apiVersion: v1, kind: Pod }]\n`],
])('nothing is deleted from %s with no `---` between them', async (_, text) => {
  const files = project(text);
  expect((await files.check()).findings[0].message).toContain('A `---` may be missing above line 4.');
  await files.fix('unsafe');
  expect(files.read()).toBe(text);
});
