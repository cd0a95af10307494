import { describe, expect, test } from 'vitest';
import { lab } from '../support/lab';
import { CHART, container, deployment, env, service } from '../support/manifests';
import { project } from '../support/project';
import { recordedCases } from '../support/recorded-cases';

const APPLY = 'kubectl apply -f app.yaml';

const ports = (...entries) => `ports: [${entries.map((entry) => `{ ${entry} }`).join(', ')}]`;
const mounts = (...entries) =>
  deployment(`
volumes: [{ name: a, emptyDir: {} }, { name: b, emptyDir: {} }]
containers: [{ name: app, image: app, volumeMounts: [${entries.map((name) => `{ name: ${name}, mountPath: /data }`)}] }]`);

/** The versions that were deployed, in order. Where a fresh install refuses the last, it got in as an update. */
const HISTORIES = {
  'an env var twice': [container(env('A=1', 'B=2', 'A=3'))],
  'a copy of an env var, added later': [container(env('A=1')), container(env('A=1', 'A=1'))],
  'two different duplicates': [container(env('A=1', 'A=2', 'B=1', 'B=2'))],
  'a variable that extends itself': [container(env('F=a', 'F=$(F) b'))],
  'a container port twice': [container(ports('name: a, containerPort: 80', 'name: b, containerPort: 80'))],
  'two host ports': [container(ports('containerPort: 80, hostPort: 1', 'containerPort: 80, hostPort: 2'))],
  'a host alias twice': [
    deployment(
      'containers: [{ name: a, image: a }]\nhostAliases: [{ ip: 192.0.2.1, hostnames: [a] }, { ip: 192.0.2.1, hostnames: [b] }]',
    ),
  ],
  'a pull secret twice': [
    deployment('containers: [{ name: a, image: a }]\nimagePullSecrets: [{ name: a }, { name: a }]'),
  ],
  'a key before a merge': [container('env:\n  - &a { name: A, value: a }\n  - name: B\n    <<: *a')],
  'a mount path twice': [mounts('a'), mounts('a', 'b')],
  'a Service port twice': [
    service(ports('name: a, port: 80')),
    service(ports('name: a, port: 80', 'name: b, port: 80, targetPort: 81')),
  ],
  'an unnamed half of a pair': [
    service(ports('name: a, port: 53, protocol: TCP')),
    service(ports('name: a, port: 53, protocol: TCP', 'port: 53, protocol: UDP')),
  ],
};

/** A change that a patch gets wrong, and that server-side apply refuses for the duplicate which stays. */
const BESIDE_A_DUPLICATE = {
  before: container(env('A=1', 'A=2', 'B=1', 'B=2')),
  after: container(env('A=2', 'B=1', 'B=2')),
  stored: ['A=2', 'B=1', 'B=2'],
};

async function stepSinceHead(cluster, selection = {}) {
  const { findings } = await cluster.check({ since: 'HEAD', ...selection });
  return findings.find(({ code }) => code.startsWith('deploy-')).rollout;
}

async function unsafeFixes(archive) {
  const files = project(archive);
  const last = (await files.check()).findings.findLastIndex(({ code }) => code !== 'shared-merge-key');
  return (await files.fixes({}, last)).filter(({ isSafe }) => !isSafe);
}

describe.each(Object.entries(HISTORIES))('each unsafe fix for %s', (_, history) => {
  const text = history.at(-1);

  test('is stored rightly by its rollout step, and stays so', async () => {
    const unsafe = await unsafeFixes(text);
    expect(unsafe).not.toEqual([]);
    for (const fix of unsafe) {
      const cluster = lab();
      for (const version of history) {
        cluster.write(version);
        cluster.run(APPLY);
      }
      cluster.write(fix.text);
      cluster.run(fix.rollout.command);
      cluster.run(APPLY);
      cluster.expectStored();
    }
  });

  test('is stored rightly by the step for Helm', async () => {
    const chart = (version) => `${CHART}-- .helmignore --\n.fresh\n-- templates/app.yaml --\n${version}`;
    const [fix] = await unsafeFixes(chart(text));
    const cluster = lab();
    for (const version of history) {
      cluster.write(chart(version));
      cluster.run('helm3 upgrade --install demo .');
    }
    cluster.write(chart(fix.text));
    cluster.run(fix.rollout.command.replace('RELEASE', 'demo').replace(/^helm(?=.*--force$)/, 'helm3'));
    cluster.expectStored('templates/app.yaml');
  });
});

test('a bare Pod is deleted, and deployed again', async () => {
  const cluster = lab(
    'apiVersion: v1\nkind: Pod\nmetadata: { name: demo }\nspec:\n  containers: [{ name: a, image: a, env: [{ name: A }, { name: A }] }]\n',
  );
  cluster.run(APPLY);
  const [fix] = await cluster.fixes();
  cluster.write(fix.text);
  expect(cluster.attempt('kubectl apply --server-side --force-conflicts -f app.yaml').status).toBe(1);
  cluster.run(fix.rollout.command);
  cluster.run(APPLY);
  cluster.expectStored();
});

test('a Job is deleted, and deployed again', async () => {
  const job = (...pairs) =>
    container(env(...pairs))
      .replace('apps/v1\nkind: Deployment', 'batch/v1\nkind: Job')
      .replace(/ {2}selector: .*\n/, '')
      .replace('containers:', 'restartPolicy: Never\n      containers:');
  const cluster = lab(job('A=1', 'B=1', 'A=2'));
  cluster.commit();
  cluster.run(APPLY);
  cluster.write(job('B=1', 'A=2'));
  expect(cluster.attempt(APPLY).stderr).toContain('field is immutable');
  const { command } = await stepSinceHead(cluster);
  expect(command).toBe('kubectl delete job/demo');
  cluster.run(command);
  cluster.run(APPLY);
  expect(cluster.storedEnv('job')).toEqual(['B=1', 'A=2']);
});

test('an overlay is deployed with -k', async () => {
  const pair = service(ports('name: a, port: 53, protocol: TCP', 'name: b, port: 53, protocol: UDP'));
  const cluster = lab({
    'kustomization.yaml': 'resources: [app.yaml]',
    'app.yaml': service(ports('name: a, port: 53, protocol: TCP')),
  });
  cluster.commit();
  cluster.run('kubectl apply -k .');
  cluster.write(pair);
  const { command } = await stepSinceHead(cluster);
  expect(command).toBe('kubectl apply --server-side --force-conflicts -k .');
  cluster.run(command);
  cluster.expectStored();
});

test('an overlay that keeps a duplicate is replaced with -k', async () => {
  const cluster = lab({ 'kustomization.yaml': 'resources: [app.yaml]', 'app.yaml': BESIDE_A_DUPLICATE.before });
  cluster.commit();
  cluster.run('kubectl apply -k .');
  cluster.write(BESIDE_A_DUPLICATE.after);
  const { command } = await stepSinceHead(cluster);
  expect(command).toBe('kubectl replace --save-config -k .');
  cluster.run(command);
  expect(cluster.storedEnv()).toEqual(BESIDE_A_DUPLICATE.stored);
  cluster.run('kubectl apply -k .');
  expect(cluster.storedEnv()).toEqual(BESIDE_A_DUPLICATE.stored);
});

test.each(['helm3 install', 'helm install --server-side=false'])(
  'Helm 4 replaces a release that keeps a duplicate, after %s',
  async (install) => {
    const cluster = lab(`${CHART}-- templates/app.yaml --\n${BESIDE_A_DUPLICATE.before}`);
    cluster.commit();
    cluster.run(`${install} demo .`);
    cluster.write({ 'templates/app.yaml': BESIDE_A_DUPLICATE.after });
    const { command, text } = await stepSinceHead(cluster);
    const [, helm4Flags] = /`([^`]+)` in Helm 4/.exec(text);
    cluster.run(command.replace('RELEASE', 'demo').replace(/--force$/, helm4Flags));
    expect(cluster.storedEnv()).toEqual(BESIDE_A_DUPLICATE.stored);
    cluster.run('helm upgrade demo .');
    expect(cluster.storedEnv()).toEqual(BESIDE_A_DUPLICATE.stored);
  },
);

test('Helm 4 replaces a server-side release only by making it client-side', () => {
  const cluster = lab(`${CHART}-- templates/app.yaml --\n${container(env('A=1'))}`);
  cluster.run('helm install demo .');
  cluster.write({ 'templates/app.yaml': BESIDE_A_DUPLICATE.after });
  expect(cluster.attempt('helm upgrade demo . --force-replace').stderr).toContain('cannot use server-side apply');
  cluster.run('helm upgrade demo . --server-side=false --force-replace');
  expect(cluster.storedEnv()).toEqual(BESIDE_A_DUPLICATE.stored);
  cluster.run('helm upgrade demo .');
  expect(cluster.run('helm get metadata demo')).toContain('client-side apply');
});

const wentWrong = recordedCases().flatMap((recorded) =>
  ['apply', 'create-then-apply']
    .filter((mode) => recorded.before && recorded.outcome.afterIsValid && recorded.outcome.modes[mode].verdict !== 'ok')
    .filter((mode) => mode === 'apply' || /renumber|remove-second|switch/.test(recorded.name))
    .map((mode) => ({ ...recorded, mode })),
);

test.each(wentWrong)('the command for $name under $mode leaves the right object', async ({ before, after, mode }) => {
  const cluster = lab(before);
  cluster.commit();
  cluster.run(mode === 'apply' ? APPLY : 'kubectl create -f app.yaml');
  cluster.write(after);
  const { command } = await stepSinceHead(cluster, { deployedWith: mode === 'apply' ? undefined : 'create' });
  cluster.run(command);
  cluster.expectStored();
});

test('an audit of the cluster finds the entry that a deploy lost', async () => {
  const cluster = lab(container(env('A=1', 'A=2', 'B=1')));
  cluster.run(APPLY);
  cluster.write(container(env('A=2', 'B=1')));
  cluster.run(APPLY);
  const audit = () =>
    cluster.findings({ paths: [], input: cluster.run('kubectl get deploy,svc -o yaml --show-managed-fields') });
  expect(await audit()).toEqual([expect.stringMatching(/ entry-missing A$/)]);
  cluster.run(APPLY);
  expect(await audit()).toEqual([]);
});

test('an audit compares a Helm release with its objects', async () => {
  const cluster = lab(`${CHART}-- templates/app.yaml --\n${container(env('A=1'))}`);
  cluster.run('helm3 install demo .');
  cluster.write({ 'templates/app.yaml': container(env('A=1', 'A=2')) });
  cluster.run('helm3 upgrade demo .');
  const objects = cluster.run('kubectl get deploy -o yaml --show-managed-fields');
  const codes = async (input) => (await cluster.check({ paths: [], input })).findings.map(({ code }) => code);
  expect(await codes(objects)).toEqual(['not-checked']);
  expect(await codes(objects + cluster.run('helm3 get manifest demo'))).toEqual(['duplicate-env', 'entry-missing']);
});
