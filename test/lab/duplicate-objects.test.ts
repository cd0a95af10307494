import { expect, test } from 'vitest';
import { explain } from '../../server/src/rules/explain/explain';
import { createNamespace, run } from '../support/cluster';
import { CHART } from '../support/manifests';
import { project } from '../support/project';

const copy = (name, key, metadata = '') =>
  `---\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name}, ${metadata} }\ndata: { ${key}: x }\n`;
const twice = (name) => copy(name, 'first') + copy(name, 'last');
const chart = (template) => project(`${CHART}-- templates/a.yaml --\n${template}`);
const storedKeys = (namespace) =>
  JSON.parse(run('kubectl', ['get', 'configmaps', '-n', namespace, '-o', 'json']).stdout).items.map(({ data }) =>
    Object.keys(data).join(),
  );

test('kubectl keeps only the last copy, and cannot create both', () => {
  const namespace = createNamespace();
  const kubectl = (command, text) => run('kubectl', [...command.split(' '), '-n', namespace, '-f', '-'], text);
  expect(explain(kubectl('create', twice('a')).stderr).codes).toEqual(['duplicate-object']);
  const results = [
    kubectl('replace', twice('a')),
    kubectl('apply', twice('b')),
    kubectl('apply --server-side', twice('c')),
  ];
  expect(results.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(storedKeys(namespace)).toEqual(['last', 'last', 'last']);
});

test.each([
  ['helm3', []],
  ['helm', ['--server-side=false']],
])('a client-side install by %s fails, even on equal copies', async (helm, flags) => {
  const { root, check } = chart(copy('a', 'same') + copy('a', 'same'));
  const { accepted, stderr } = run(helm, ['install', 'demo', root, '-n', createNamespace(), ...flags]);
  expect([accepted, explain(stderr).codes]).toEqual([false, ['duplicate-object']]);
  expect((await check({ method: 'client-side' })).findings).toMatchObject([{ severity: 'error' }]);
});

test('Helm 3 takes hooks of one name, and fails on an upgrade that adds an object twice', async () => {
  const hook = (event) => copy('a', 'hook', `annotations: { helm.sh/hook: ${event} }`);
  const { root, write, findings } = chart(hook('pre-install') + hook('pre-install') + hook('post-install'));
  const args = ['demo', root, '-n', createNamespace()];
  expect([run('helm3', ['install', ...args]).accepted, await findings()]).toEqual([true, []]);
  write({ 'templates/a.yaml': twice('b') });
  expect(explain(run('helm3', ['upgrade', ...args]).stderr).codes).toEqual(['duplicate-object']);
});

test("Helm 4's install accepts two copies, and stores one of them whole", () => {
  const namespace = createNamespace();
  expect(run('helm', ['install', 'demo', chart(twice('a')).root, '-n', namespace]).accepted).toBe(true);
  expect(storedKeys(namespace)).toEqual([expect.stringMatching(/^(first|last)$/)]);
});

const ofType = (apiVersion, kind, metadata = '') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: a, ${metadata} }\n`;
const role = (namespace) => ofType('rbac.authorization.k8s.io/v1', 'ClusterRole', `namespace: ${namespace}`);

test.each([
  ['equal copies', copy('a', 'same'), copy('a', 'same')],
  ['`default` and no namespace', copy('a', 'first'), copy('a', 'last', 'namespace: default')],
  ['a kind that has no namespace', role('b'), role('c')],
  ['two versions of an API', ...['v1', 'v2'].map((each) => ofType(`autoscaling/${each}`, 'HorizontalPodAutoscaler'))],
])('in an overlay, it is an error where kustomize stops: %s', async (_, first, second) => {
  const { root, check, place } = project({
    'kustomization.yaml': 'resources: [a.yaml, b.yaml]\n',
    'a.yaml': first,
    'b.yaml': second,
  });
  const { accepted, stderr } = run('kustomize', ['build', root]);
  const found = (await check()).findings.filter(({ code }) => code === 'duplicate-object');
  expect(found.map(({ severity }) => severity)).toEqual([accepted ? 'warning' : 'error']);
  expect([found[0].at, found[0].related[0].at].map((at) => place(at).split(':')[0])).toEqual(['b.yaml', 'a.yaml']);
  if (!accepted) expect(explain(stderr).codes).toEqual(['duplicate-object']);
});
