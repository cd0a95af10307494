import { expect, test } from 'vitest';
import { startEditor } from './editor';
import { CHART, deployment, DUPLICATE } from './samples';

async function hover(text, marked, settings) {
  const editor = await startEditor({ 'app.yaml': text }, { settings });
  await editor.open('app.yaml');
  return editor.hover('app.yaml', marked);
}

const PORTS = deployment('ports:\n  - containerPort: 8080\nargs: [serve]');

test("a keyed list's field tells the merge key of each method", async () => {
  expect(await hover(PORTS, '|ports:')).toContain(
    '`kubectl apply` and Helm 3 match entries by `containerPort` alone, server-side apply by `containerPort` and `protocol`',
  );
});

test("an entry's key is shown with its defaults", async () => {
  expect(await hover(PORTS, 'containerPort: 80|80')).toContain('`containerPort: 8080`, `protocol: TCP` (the default)');
});

test.each(['|args', 'image: |app'])('%s has no hover', async (marked) => {
  expect(await hover(PORTS, marked)).toBeUndefined();
});

test('a collision adds what each method does, and the rollout step', async () => {
  const markdown = await hover(DUPLICATE, 'name: MO|DE', { deploy: 'client-side' });
  expect(markdown).toContain(
    '`kubectl apply`, Helm 3, Helm 4 on a Helm 3 release **(yours)**: Accepts it, then deletes both when you remove one',
  );
  expect(markdown).toContain('Server-side apply, Helm 4 on its own releases: Refuses the object');
  expect(markdown).toMatch(/^\*\*Already deployed(.*\n){4}.*$/);
  expect(markdown).toContain('`kubectl apply --server-side --force-conflicts -f app.yaml`');
  expect(markdown).not.toMatch(/fast|safe\b/);
});

test('`<<` says which value wins', async () => {
  const text = deployment('env:\n  - &mode { name: MODE, value: a }\n  - name: LEVEL\n    <<: *mode\n    value: b');
  const markdown = await hover(text, '<|<');
  expect(markdown).toContain('the merged value wins for `name`');
  expect(markdown).toContain('your own value wins for `value`');
});

test('a name stays text', async () => {
  const entry = '\n  - name: "`[x](command:quit)\\n# <b>"';
  const markdown = await hover(deployment(`env:${entry}`), 'command:|quit');
  expect(markdown).toContain('command:quit');
  expect(markdown.replace(/`[^`\n]*`/g, '')).not.toMatch(/command:|<b>/);
});

test.each(['chart/values.yaml', 'chart/values-prod.yaml'])('a list in %s tells where it ends up', async (name) => {
  const editor = await startEditor(CHART);
  await editor.open(name);
  expect(await editor.hover(name, 'extra|Env')).toContain(
    '**`extraEnv`** ends up in `env` of container `app` in Deployment `api`, matched by `name`.',
  );
});

test('a template has hovers too', async () => {
  const editor = await startEditor(CHART);
  await editor.open('chart/templates/deployment.yaml');
  expect(await editor.hover('chart/templates/deployment.yaml', 'e|nv:')).toContain('match entries by `name`');
});

test.each([
  [deployment('livenessProbe:\n  httpGet: { port: 80 }\n  exec: { command: [a] }'), 'ex|ec', 'Refuses a new object'],
  [deployment('limits: { cpu: 1 }'), 'lim|its', 'Refuses the object'],
  [`${PORTS}\n---\n${PORTS.replace(/name: (\w+)/, 'name:  $1')}`, 'name:  |', "Helm's install keeps either"],
])('the hover on another fault of a merge says what server-side apply does: %#', async (text, marked, outcome) => {
  const markdown = await hover(text, marked);
  expect(markdown.split('\n').find((line) => /^(Server-side|Every deploy method)/.test(line))).toContain(outcome);
});
