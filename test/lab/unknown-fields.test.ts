import { describe, expect, test } from 'vitest';
import table from '../../server/src/kube/schema/fields.json';
import { explain } from '../../server/src/rules/explain/explain';
import { compareFields } from '../predict/compare-fields';
import { createNamespace, run } from '../support/cluster';
import { CHART, container, deployment } from '../support/manifests';
import { project } from '../support/project';

const namespace = createNamespace();
const kubectl = (command, text) => run('kubectl', [...command.split(' '), '-n', namespace, '-f', '-'], text);
const severityOf = async (files, method) =>
  (await project(files).check({ method })).findings.map((each) => each.severity);

describe.each(['limits: { cpu: 1 }', 'limits:'])('kubectl with %j', (field) => {
  test.each([
    ['client-side', 'apply'],
    ['server-side', 'apply --server-side --validate=false'],
    ['replace', 'create'],
  ])('%s', async (method, command) => {
    const { accepted, stderr } = kubectl(`${command} --dry-run=server`, container(field));
    expect(await severityOf(container(field), method)).toEqual([accepted ? 'warning' : 'error']);
    if (!accepted) expect(explain(stderr).codes).toEqual(['unknown-field']);
  });
});

test.each([
  ['helm3', 'client-side', 'warning'],
  ['helm', 'server-side', 'error'],
])('%s', async (helm, method, severity) => {
  const files = `${CHART}-- templates/app.yaml --\n${container('limits: { cpu: 1 }')}`;
  const [{ root }, own] = [project(files), createNamespace()];
  const { accepted, stderr } = run(helm, ['install', 'demo', root, '-n', own]);
  expect([accepted, await severityOf(files, method)]).toEqual([severity === 'warning', [severity]]);
  expect(explain(stderr).codes).toEqual(['unknown-field']);
  if (accepted)
    expect(run('kubectl', ['get', 'deployment/demo', '-n', own, '-o', 'json']).stdout).not.toContain('limits');
  else expect(run(helm, ['lint', root]).accepted).toBe(true);
});

test.each([
  container('resources:\nlimits: { cpu: 1 }'),
  container('securityContext: { fsGroup: 1 }'),
  container('imagePullpolicy: Never'),
  deployment('containers:\n  - name: app\n    image: a\nargs: [a]'),
])('the server takes the fix of what it refused: %#', async (text) => {
  const [fix] = await project(text).fixes();
  const isAccepted = (version) => kubectl('create --dry-run=server', version).accepted;
  expect([text, fix.text].map(isAccepted)).toEqual([false, true]);
});

test('of fields that are spoiled at random, the server refuses each that is reported', () => {
  const { outcomes, mismatches } = compareFields(Number(process.env.SEED ?? 1), 100);
  expect(mismatches).toEqual([]);
  expect(outcomes['reported and refused']).toBeGreaterThan(30);
});

test("the table has the server's version, and knows which kinds have no namespace", () => {
  const { gitVersion } = JSON.parse(run('kubectl', ['get', '--raw', '/version']).stdout);
  expect(table.versions.at(-1)).toBe(gitVersion.slice(1));
  const rows = run('kubectl', ['api-resources', '--verbs=create,list', '--no-headers']).stdout.trim().split('\n');
  const builtIn = rows
    .map((row) => row.split(/\s+/).slice(-3))
    .filter(([version, , kind]) => table.kinds[`${version} ${kind}`]);
  expect(builtIn.length).toBeGreaterThan(50);
  for (const [version, isNamespaced, kind] of builtIn) {
    expect(table.clusterScoped.includes(`${version.replace(/\/?v\w+$/, '')}/${kind}`), kind).toBe(
      isNamespaced === 'false',
    );
  }
});
