import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { parseDocument } from '../../server/src/syntax/yaml/parse';
import { parseWithoutPlaces } from '../../server/src/syntax/yaml/placeless';
import { toData } from '../../server/src/syntax/yaml/tree';
import { makeFolder } from '../support/folder';
import { applied, FORBIDDEN, helmRecord, release, standInKubectl, stored } from '../support/kubectl';
import { CLEAN, deployment, DUPLICATE, mergelint } from './run';

async function audit(objects: unknown[], flags = '', refuse = undefined) {
  const { host, commands } = standInKubectl(objects, refuse);
  return { ...(await mergelint(makeFolder(), `audit ${flags}`.trim().split(' '), { host })), commands };
}
const report = async (objects: unknown[], refuse = undefined) => (await audit(objects, '--format json', refuse)).json();
const marks = ({ findings }) => findings.map(({ file, code, severity }) => `${file} ${code} ${severity}`);
const twiceIn = (metadata: string) => deployment(['MODE=fast', 'MODE=safe'], metadata);

test('it names the context, groups by release or owner, gives the repair, and counts the releases', async () => {
  const lost = deployment(['A=a', 'B=b'], 'name: lost');
  const { stdout, status } = await audit([
    ...release(`# Source: api/templates/api.yaml\n${DUPLICATE}`),
    ...release(deployment(['A=a'], 'name: web'), { name: 'web' }),
    applied(lost, lost.replace(/.*name: B\n.*\n/, '')),
  ]);
  expect(status).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "Reading context \`prod\`.

    Release \`api\` in \`default\` (revision 1 of api-1.0.0, client-side): a server-side upgrade will be refused
      Deployment/api, from api/templates/api.yaml
        error[duplicate-env] \`MODE\` is set twice in container \`app\`; the last wins. Server-side apply refuses this; keep one.
      = Correct the chart or its values. In that repository, \`mergelint check --cluster\` shows the lines.
      = Deploy it once with \`helm upgrade api CHART --namespace=default -f VALUES --server-side=true\` (Helm 4).
        Every duplicate in the release must be gone first, and later upgrades stay server-side.

    Deployment \`lost\` in \`default\`
      warning[entry-missing] \`B\` was deployed to container \`app\`, but the live object does not hold it. Remove any duplicate, then deploy again server-side or by replacing.
      = Deploy it once with \`kubectl apply --server-side --force-conflicts --namespace=default -f FILE\`.
        Plain apply works again afterwards.

    Checked 3 objects in context \`prod\`: 1 error and 1 warning.
    1 of 2 releases are ready for server-side apply.
    "
  `);
});

test('a cluster with no findings passes, and `--context` reaches every command and the advice', async () => {
  expect(await audit(release(CLEAN), '--strict')).toMatchObject({ status: 0, stderr: '' });
  const { stdout, commands } = await audit(release(DUPLICATE), '--context stage');
  expect(commands.filter((command) => !command.includes(' --context=stage '))).toEqual([]);
  expect(stdout).toContain('--kube-context=stage');
});

test('it follows every page', async () => {
  const names = [...'abcdefgh'];
  const result = await report(names.flatMap((name) => release(twiceIn(`name: ${name}`), { name })));
  expect(result.releases.map(({ name, verdict }) => name + verdict)).toEqual(names.map((name) => `${name}refused`));
  expect(result.checked.objects).toBe(8);
});

test('it takes the deployed revision, from either storage, and leaves out a release that was uninstalled', async () => {
  const { releases } = await report([
    helmRecord(DUPLICATE, { status: 'superseded' }),
    helmRecord(CLEAN, { version: 9 }),
    helmRecord(DUPLICATE, { version: 10, status: 'failed' }),
    helmRecord(DUPLICATE, { name: 'gone', status: 'uninstalled' }),
    helmRecord(DUPLICATE, { name: 'maps', storage: 'ConfigMap' }),
    helmRecord(CLEAN, { name: 'never', status: 'failed' }),
  ]);
  expect(releases).toMatchObject([
    { name: 'api', revision: 9, verdict: 'ready', ready: true },
    { name: 'maps', verdict: 'refused', ready: false },
    { name: 'never', verdict: 'unknown', ready: false },
  ]);
});

test('a hook decides only if an upgrade runs it', async () => {
  const withHook = (name: string) => helmRecord('', { name, hooks: [{ manifest: DUPLICATE, events: [name] }] });
  const result = await report([withHook('post-upgrade'), withHook('pre-install')]);
  expect(result.releases.map(({ verdict }) => verdict)).toEqual(['refused', 'ready']);
  expect(result.findings).toMatchObject([
    { severity: 'error', hook: true },
    { severity: 'warning', hook: true },
  ]);
});

test.each([
  ['is not gzip', { data: { release: btoa(btoa('hunter2')) } }],
  ['has no data', { data: undefined }],
  ['holds broken YAML', helmRecord('kind: [hunter2\n')],
])('a record that %s is named, and does not pass', async (_, damage) => {
  const { stdout, status } = await audit([{ ...helmRecord(CLEAN), ...damage }]);
  expect([status, stdout]).toEqual([2, expect.stringMatching(/Release `default\/api`: [^]*0 of 1 releases/)]);
  expect(stdout).not.toContain('hunter2');
});

test("what a controller made is not repeated under its owner, and is not the user's to fix", async () => {
  const ownedBy = (apiVersion: string, kind: string) => ({
    ownerReferences: [{ apiVersion, kind, name: 'api', controller: true }],
  });
  const result = await report([
    applied(DUPLICATE),
    { ...stored(DUPLICATE, 'kube-controller-manager', ownedBy('apps/v1', 'Deployment')), kind: 'ReplicaSet' },
    stored(twiceIn('name: made'), 'operator', ownedBy('example.com/v1', 'Database')),
  ]);
  expect(marks(result)).toEqual([
    '<cluster>/default/Database/api duplicate-env info',
    '<cluster>/default/Deployment/api duplicate-env error',
  ]);
});

test("an Application's objects stand together, with Argo CD's own step", async () => {
  const synced = (name: string) =>
    applied(
      twiceIn(`name: ${name}, annotations: { argocd.argoproj.io/tracking-id: "shop:apps/Deployment:default/${name}" }`),
    );
  const { stdout } = await audit([synced('a'), synced('b')]);
  expect(stdout.match(/Application `shop`|Deployment\/\w|argocd app sync shop --server-side/g)).toHaveLength(4);
});

test('what is forbidden is named, the rest goes on, and only `--strict` fails on it', async () => {
  const refuse = (command) => (/secrets|services/.test(command) ? FORBIDDEN : undefined);
  const objects = [...release(CLEAN), applied(twiceIn('name: other'))];
  const result = await report(objects, refuse);
  expect(result.skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("Helm's records in Secrets were not read: your role forbids it."),
    '`services` could not be read: your role forbids it.',
    expect.stringContaining("Helm's record of it was not read"),
  ]);
  expect(result.releases).toMatchObject([{ name: 'api', verdict: 'unknown' }]);
  expect((await audit(objects, '', refuse)).status).toBe(1);
  expect((await audit(objects, '--strict', refuse)).status).toBe(2);
});

test('a release is not called ready if one of its kinds is forbidden', async () => {
  const { releases } = await report(release(CLEAN), (command) =>
    command.includes('deployments') ? FORBIDDEN : undefined,
  );
  expect(releases).toMatchObject([{ verdict: 'unknown' }]);
});

test("a user who is bound to the context's namespace gets that one", async () => {
  const refuse = (command) =>
    /^get (?!.*(\/namespaces\/|openapi))/.test(command) ? `${FORBIDDEN} in the namespace "shop"` : undefined;
  const result = await report([applied(twiceIn('name: api, namespace: shop'))], refuse);
  expect(result.findings).toMatchObject([
    { code: 'duplicate-env' },
    { message: expect.stringContaining('only `shop` was read') },
  ]);
});

test('`--namespace` reads no other, and a misspelt one does not pass', async () => {
  const objects = [applied(DUPLICATE), applied(twiceIn('name: api, namespace: shop'))];
  expect(marks((await audit(objects, '-n shop --format json')).json())).toEqual([
    '<cluster>/shop/Deployment/api duplicate-env error',
  ]);
  const notFound = (command) =>
    command.includes('/namespaces/shpo ') ? 'Error from server (NotFound): no' : undefined;
  expect(await audit(objects, '-n shpo', notFound)).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('There is no namespace `shpo`.'),
  });
  expect(await audit(objects, '-n a,b')).toMatchObject({ status: 2, commands: [] });
  expect(await audit(objects, '--context=')).toMatchObject({ status: 2, commands: [] });
});

test.each([
  [/^config/, 'error: current-context is not set', 'has no current context'],
  [/^version/, 'error: You must be logged in to the server (hunter2)', 'has expired'],
  [/^version/, 'Unable to connect to the server: getting credentials: exec: hunter2', 'gave no credentials'],
  [/^version/, 'Unable to connect to the server: context deadline exceeded', 'does not answer'],
  [/deployments/, 'error: You must be logged in to the server (Unauthorized)', 'has expired'],
  [/^get/, FORBIDDEN, 'Nothing could be read'],
])('%s failing with "%s" is one line of our own', async (failing, error, line) => {
  const { status, stdout, stderr } = await audit(release(CLEAN), '', (command) =>
    failing.test(command) ? error : undefined,
  );
  expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(line)]]);
  expect(stdout + stderr).not.toMatch(/hunter2|ready/);
});

test.each(['text', 'json', 'sarif', 'github', 'junit'])('--format %s has the finding, and no value', async (format) => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: { name: api }\nstringData: { a: hunter2 }\n';
  const record = helmRecord(`${secret}---\n${deployment(['A=hunter2', 'A=hunter2b'])}`, { config: { a: 'hunter2' } });
  const { stdout, stderr, status, commands } = await audit([record], `--format ${format}`);
  expect([status, stdout]).toEqual([1, expect.stringContaining('duplicate-env')]);
  expect(stdout + stderr).not.toContain('hunter2');
  expect(format === 'text' ? stdout : stderr).toMatch(/^Reading context `prod`/);
  expect(commands.filter((command) => command.includes('secrets') && !command.includes('owner=helm'))).toEqual([]);
});

test('a slow run shows progress on a terminal, and what a login program asks of the user', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const { host } = standInKubectl(release(CLEAN));
  const run = (program, args, folder, input, onStderr) => {
    onStderr?.('Enter the code ABC.\n');
    vi.advanceTimersByTime(3000);
    return host.run(program, args, folder, input);
  };
  const { stderr } = await mergelint(makeFolder(), ['audit'], { host: { ...host, run }, statusWidth: 80 });
  expect(stderr).toMatch(/^Enter the code ABC\.\n.*Read \d objects?: /s);
});

test("a manifest's words reach neither another path nor the terminal", async () => {
  const manifest = twiceIn('name: "a\\e[2J", namespace: "default/secrets/private#"');
  const { stdout, commands } = await audit([helmRecord(manifest)], '-n default');
  expect(commands.join()).not.toContain('private');
  expect(stdout).toContain('duplicate-env');
  expect(stdout).not.toContain('\u001B');
});

test("the quick parser of Helm's records reads what the full one does", async () => {
  const scalar = fc.constantFrom(
    '0x1F',
    '010',
    '1e3',
    '1_000',
    'yes',
    'No',
    '~',
    'null',
    '.5',
    '2001-01-01',
    '1:30',
    'a b',
    '""',
  );
  const byHand = fc
    .tuple(scalar, scalar)
    .map(([one, other]) => `a: ${one}\nb: [${other}, '${one}']\nc:\nd: |\n  ${other}\n`);
  const printed = fc
    .dictionary(fc.stringMatching(/^k\w*$/), fc.jsonValue({ maxDepth: 2 }))
    .map((data) => stringify(data));
  await fc.assert(
    fc.asyncProperty(fc.oneof(byHand, printed), async (text) => {
      expect(toData((await parseWithoutPlaces(text)).root)).toEqual(toData(parseDocument(text).root));
    }),
  );
});
