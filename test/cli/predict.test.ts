import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { MODES } from '../predict/modes';
import { recordedCases } from '../support/recorded-cases';
import { BROKEN, chart, CLEAN, deployment, DUPLICATE, mergelint, project, VALUES_WITH_MODE } from './run';

const FLAGS = Object.entries(MODES)
  .filter(([mode]) => !mode.startsWith('helm3-'))
  .map(([mode, { method, deployedWith, forceConflicts }]) => [
    mode,
    ['--deploy', method, '--deployed-with', deployedWith, ...(forceConflicts ? ['--force-conflicts'] : [])],
  ]);
/** The recordings hold every list, also those with no key. */
const isKeyed = (name: string, path: string) =>
  !/tolerations$|^imagePullSecrets$/.test(path) &&
  !(name === 'custom-plain-list-remove-one' && path.startsWith('spec'));

test.each(recordedCases())(
  '$name gives what the API server did',
  async ({ name, before = '', after, setup, outcome }) => {
    const { modes } = outcome;
    const { folder } = project({ 'before.yaml': before, 'after.yaml': after, ...setup });
    for (const [mode, flags] of FLAGS.filter(([mode]) => mode in modes)) {
      const { verdict, live, differences = [], healsOnRepeat } = modes[mode];
      const { json, status } = await mergelint(folder, [
        'predict',
        'before.yaml',
        'after.yaml',
        '--format=json',
        ...flags,
      ]);
      const [object] = json().objects;
      const lists = Object.fromEntries(Object.entries(live ?? {}).filter(([path]) => isKeyed(name, path)));
      expect([object.verdict, object.healsOnRepeat, object.differences], mode).toEqual([
        verdict,
        healsOnRepeat,
        differences,
      ]);
      expect(object.lists, mode).toEqual(lists);
      expect(status).toBe(verdict === 'ok' ? 0 : 1);
    }
  },
);

test('text is a diff of written against stored, and the command that gets it right', async () => {
  const { run } = project({ 'new.yaml': deployment(['ZONE=north', 'MODE=safe']) });
  const { stdout } = await run('predict - new.yaml', { input: deployment(['ZONE=north', 'MODE=fast', 'MODE=safe']) });
  expect(stdout).toContain(`--- written  spec.template.spec.containers[0].env
+++ stored
 - name: ZONE
   value: north
-- name: MODE
-  value: safe
  = Deploy it once with \`kubectl apply --server-side --force-conflicts -f new.yaml\`.`);
  expect(stdout).toMatch(/1 object: 1 diverged\.\n$/);
});

async function verdicts(files: Record<string, string>, args: string) {
  const { objects } = (await project(files).run(`predict ${args} --format json`)).json();
  return objects.map(({ verdict }) => verdict).join();
}

describe('pairing', () => {
  const inSpace = (text: string, namespace: string) => text.replace('name: api', `$&, namespace: ${namespace}`);
  const both = (first: string, second: string) => `${inSpace(first, 'a')}---\n${inSpace(second, 'b')}`;

  test.each([
    ['an omitted namespace matches a stated one', inSpace(DUPLICATE, 'a'), CLEAN, 'diverged'],
    ['a stated one matches an omitted one', DUPLICATE, inSpace(CLEAN, 'a'), 'diverged'],
    ['another namespace is another object', inSpace(DUPLICATE, 'a'), inSpace(CLEAN, 'b'), 'ok'],
    ['namesakes keep apart', both(CLEAN, DUPLICATE), both(CLEAN, CLEAN), 'ok,diverged'],
    ['an object that is new is created', '', DUPLICATE, 'ok'],
  ])('%s', async (_, before, after, expected) => {
    expect(await verdicts({ 'old.yaml': before, 'new.yaml': after }, 'old.yaml new.yaml')).toBe(expected);
  });

  test('it does not guess among namespaces', async () => {
    const { run } = project({ 'old.yaml': both(CLEAN, DUPLICATE), 'new.yaml': CLEAN });
    expect(await run('predict old.yaml new.yaml')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('namespace'),
    });
  });

  test('copies in folders pair by their paths', async () => {
    const files = { 'old/a/x.yaml': DUPLICATE, 'old/b/x.yaml': CLEAN, 'new/a/x.yaml': CLEAN, 'new/b/x.yaml': CLEAN };
    expect(await verdicts(files, 'old new')).toBe('diverged,ok');
  });
});

describe('charts', () => {
  const files = {
    ...chart('old'),
    ...chart('new'),
    'old/values-prod.yaml': VALUES_WITH_MODE,
    'new/values-prod.yaml': '',
  };

  test('only the values that are named count', async () => {
    expect(await verdicts(files, 'old new')).toBe('ok');
    expect(await verdicts(files, 'old/values-prod.yaml new/values-prod.yaml')).toBe('diverged');
  });

  test('values go to the side that is a chart', async () => {
    const args = 'api.yaml new --release api -f old/values-prod.yaml';
    expect(await verdicts({ ...files, 'api.yaml': deployment(['MODE=fast']) }, args)).toBe('diverged');
  });

  test('it asks for a release name that nothing tells', async () => {
    const { status, stderr } = await project({ ...files, 'api.yaml': DUPLICATE }).run('predict api.yaml new');
    expect([status, stderr]).toEqual([2, expect.stringContaining('--release')]);
  });

  test('the release name comes from what is deployed', async () => {
    const deployed = DUPLICATE.replace('name: api', '$&, labels: { app.kubernetes.io/instance: api }');
    expect(await verdicts({ ...files, 'api.yaml': deployed }, 'api.yaml new')).toBe('diverged');
  });
});

test('the method is the flag, else the setting, else what a live object tells', async () => {
  const live = parse(CLEAN);
  live.metadata.managedFields = [{ manager: 'kubectl', operation: 'Apply', fieldsV1: {} }];
  const { run, write } = project({ 'live.yaml': stringify(live), 'new.yaml': CLEAN });
  const methods = async (flags: string) => {
    const [{ deploy, deployedWith }] = (await run(`predict live.yaml new.yaml --format json${flags}`)).json().objects;
    return `${deployedWith} then ${deploy}`;
  };
  expect(await methods('')).toBe('server-side then server-side');
  write('.mergelint.yaml', 'deploy: replace');
  expect(await methods('')).toBe('server-side then replace');
  expect(await methods(' --deploy client-side')).toBe('server-side then client-side');
});

test('a CRD in BEFORE counts for AFTER', async () => {
  const { before, after, setup } = recordedCases().find(({ name }) => name === 'custom-map-list-introduce');
  const files = { 'old/all.yaml': `${setup['setup.yaml']}---\n${before}`, 'new/all.yaml': after };
  expect(await verdicts(files, 'old new')).toBe('rejected');
});

test.each(['broken.yaml api.yaml', 'api.yaml broken.yaml', 'prose.yaml api.yaml', 'api.yaml empty.yaml', '- -'])(
  '%s gives 2',
  async (args) => {
    const { run } = project({ 'api.yaml': CLEAN, 'broken.yaml': BROKEN, 'prose.yaml': 'a: [', 'empty.yaml': '' });
    expect((await run(`predict ${args}`)).status).toBe(2);
  },
);

test('says that a live object of a Helm release may hide a duplicate', async () => {
  const metadata = 'name: api, uid: u, resourceVersion: "1", annotations: { meta.helm.sh/release-name: api }';
  const { run } = project({ 'live.yaml': deployment(['MODE=fast'], metadata), 'api.yaml': deployment(['MODE=fast']) });
  const { skipped } = (await run('predict live.yaml api.yaml --format json')).json();
  expect(skipped).toMatchObject([{ kind: 'out-of-reach', reason: expect.stringContaining('`helm get all`') }]);
});

test.each([
  ['api.yaml', 'client-side', 'rejected'],
  ['api', 'server-side', 'rejected'],
  ['api', 'client-side', 'ok'],
])('a misplaced field in %s, deployed %s, is %s', async (path, method, verdict) => {
  const text = `${CLEAN}          limits: { cpu: 1 }\n`;
  const { run } = project({ 'old.yaml': CLEAN, 'api.yaml': text, ...chart('api'), 'api/templates/api.yaml': text });
  const [object] = (await run(`predict old.yaml ${path} --deploy ${method} --format json`)).json().objects;
  const error = 'spec.template.spec.containers[0].limits is not a field at that place.';
  expect([object.verdict, object.error]).toEqual([verdict, verdict === 'ok' ? undefined : error]);
});

test.each([
  ['value: fast', 'ok'],
  ['valueFrom: { fieldRef: { fieldPath: metadata.name } }', 'rejected'],
])("a value that was set by hand, where Helm's manifest has %j, is %s", async (released, verdict) => {
  const metadata = 'name: api, uid: u, resourceVersion: "1", annotations: { meta.helm.sh/release-name: api }';
  const withSource = (source) => CLEAN.replace('value: safe', source);
  const { run } = project({ 'api.yaml': withSource('valueFrom: { fieldRef: { fieldPath: metadata.name } }') });
  const input = `${deployment(['MODE=by-hand'], metadata)}---\n# Source: api/templates/api.yaml\n${withSource(released)}`;
  const { objects, skipped } = (await run('predict - api.yaml --format json', { input })).json();
  expect([objects.map((object) => object.verdict), skipped]).toEqual([[verdict], []]);
});
