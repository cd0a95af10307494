import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { gunzipSync, gzipSync } from 'node:zlib';
import { join } from 'pathe';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { chart, mergelint } from '../cli/run';
import { asList } from '../support/cluster';
import { makeFolder, write } from '../support/folder';
import { mapInTurns, startOwnCluster } from '../support/own-cluster';
import {
  APPLIED,
  APPLIED_SERVER_SIDE,
  CONFIG,
  CRDS,
  deployment,
  HELM_3,
  HELM_4,
  PASSWORD,
  TWICE,
} from './audit-releases';

const named = (prefix: string, deploy: string, all: typeof APPLIED) =>
  Object.entries(all).map(([name, deployed]) => ({ ...deployed, name: `${prefix}-${name}`, deploy }));
const RELEASES = [
  ...named('h3', 'helm3 upgrade --install NAME .', HELM_3),
  ...named('h4', 'helm upgrade --install NAME .', HELM_4),
  ...named('maps', 'HELM_DRIVER=configmap helm3 upgrade --install NAME .', { 'env-twice': HELM_3['env-twice'] }),
  ...named('stuck', 'helm3 upgrade --install NAME .', {
    upgrade: { versions: [CONFIG, CONFIG], codes: ['deploy-rejected'] },
  }),
];
const OBJECTS = [
  ...named('client', 'kubectl apply -f templates/app.yaml', APPLIED),
  ...named('server', 'kubectl apply --server-side -f templates/app.yaml', APPLIED_SERVER_SIDE),
];
const EVERYTHING = [...RELEASES, ...OBJECTS];

let cluster: Awaited<ReturnType<typeof startOwnCluster>>;
const root = mkdtempSync(join(tmpdir(), 'mergelint-audit-'));

function setManifest(name: string, manifest: string) {
  write(join(root, name, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  write(join(root, name, 'templates/app.yaml'), manifest.replaceAll('NAME', name));
}

function attemptFor(name: string, line: string) {
  const driver = name.startsWith('maps') ? 'HELM_DRIVER=configmap ' : '';
  return cluster.attempt(driver + line.replaceAll(/\bNAME\b/g, name), { cwd: join(root, name) });
}

async function runFor(name: string, line: string) {
  const { accepted, stderr } = await attemptFor(name, line);
  expect(accepted, `${name}: ${line}: ${stderr}`).toBe(true);
}

/** Leaves the records as an upgrade does that is killed. */
async function interruptUpgrade(name: string) {
  for (const [index, status] of ['deployed', 'pending-upgrade'].entries()) {
    const secret = JSON.parse(await cluster.run(`kubectl get secret sh.helm.release.v1.${name}.v${index + 1} -o json`));
    const record = JSON.parse(gunzipSync(Buffer.from(atob(secret.data.release), 'base64')).toString());
    record.info.status = secret.metadata.labels.status = status;
    secret.data.release = btoa(gzipSync(JSON.stringify(record)).toString('base64'));
    await cluster.run('kubectl replace -f -', { input: JSON.stringify(secret) });
  }
}

/** Runs mergelint with a kubectl that notes each of its commands, and an empty home folder. */
async function spyOn(args: string, { folder = makeFolder(), kubeconfig = cluster.environment.KUBECONFIG } = {}) {
  const [home, spy] = [makeFolder(), makeFolder()];
  write(join(spy, 'kubectl'), `#!/bin/sh\necho "$*" >>'${spy}/log'\nexec '${cluster.programs}/kubectl' "$@"\n`);
  chmodSync(join(spy, 'kubectl'), 0o755);
  vi.stubEnv('PATH', `${spy}:${process.env.PATH}`).stubEnv('KUBECONFIG', kubeconfig).stubEnv('HOME', home);
  const result = await mergelint(folder, args.split(' ')).finally(() => vi.unstubAllEnvs());
  const commands = readFileSync(join(spy, 'log'), 'utf8').trim().split('\n');
  return { ...result, commands, home: readdirSync(home) };
}

function expectLine({ status, stdout, stderr }, line: RegExp) {
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringMatching(line)]]);
}

const findingsOf = (report, name: string) =>
  report.findings.filter(({ file, severity }) => file.endsWith(`/${name}`) && severity !== 'info');

beforeAll(async () => {
  cluster = await startOwnCluster();
  await cluster.run('kubectl create -f - && kubectl wait --for=condition=Established crd --all', {
    input: asList(CRDS),
  });
  await mapInTurns(EVERYTHING, async ({ name, versions, deploy, edit }) => {
    for (const manifest of versions) {
      setManifest(name, manifest);
      await runFor(name, deploy);
    }
    if (edit) await runFor(name, edit);
  });
  await interruptUpgrade('stuck-upgrade');
  await cluster.run('kubectl create namespace other && kubectl create secret generic own --from-literal=a=b');
  await cluster.run('kubectl apply -n other -f -', { input: deployment(TWICE).replaceAll('NAME', 'elsewhere') });
});

afterAll(() => {
  cluster?.stop();
  rmSync(root, { recursive: true, force: true });
});

test('it sends only reads, asks for no Secret but those of Helm, shows no value and writes nothing', async () => {
  const folder = makeFolder();
  const { stdout, stderr, status, commands, home } = await spyOn('audit', { folder });
  expect([status, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/^Reading context `lab`\.\n[^]*\n\d+ of \d+ releases are ready for server-side apply\.\n$/);
  expect(stdout).not.toContain(PASSWORD);
  expect(new Set(commands.map((line) => /^config \S+|^\S+/.exec(line)[0]))).toEqual(
    new Set(['config current-context', 'version', 'api-resources', 'get']),
  );
  const ofSecrets = commands.filter((line) => line.includes('secrets'));
  expect(ofSecrets).not.toEqual([]);
  for (const line of ofSecrets) expect(decodeURIComponent(line)).toMatch(/owner=helm.*type=helm\.sh\/release\.v1/);
  expect([home, readdirSync(folder)]).toEqual([[], []]);
});

describe('with only the `view` role', () => {
  const audit = async (flags = '') => (await spyOn(`audit --context viewer --format json${flags}`)).json();

  beforeAll(async () => {
    // No controller runs here to gather the role's rules.
    const { rules } = JSON.parse(await cluster.run('kubectl get clusterrole system:aggregate-to-view -o json'));
    await cluster.run(`kubectl patch clusterrole view -p '${JSON.stringify({ rules })}'`);
  });

  test('in one namespace, it reads that one and names the other', async () => {
    await cluster.run('kubectl create rolebinding viewer -n other --clusterrole=view --user=viewer');
    const report = await audit(' -n other -n default');
    expect(findingsOf(report, 'elsewhere')).toMatchObject([{ code: 'duplicate-env', namespace: 'other' }]);
    expect(report.skipped.map(({ reason }) => reason)).toContain(
      'Everything in namespace `default` could not be read: your role forbids it.',
    );
  });

  test('everywhere, it checks what it may, calls no release ready that it cannot see, and says what it lacks', async () => {
    await cluster.run('kubectl create clusterrolebinding viewer --clusterrole=view --user=viewer');
    const report = await audit();
    for (const { name, codes } of [...OBJECTS, ...RELEASES.filter(({ name }) => /^(maps|h3)-env-twice/.test(name))])
      expect(
        findingsOf(report, name)
          .map(({ code }) => code)
          .sort(),
        name,
      ).toEqual(codes);
    expect(report.releases.filter(({ verdict }) => verdict !== 'unknown')).toMatchObject([{ name: 'maps-env-twice' }]);
    const reasons = report.skipped.map(({ reason }) => reason).join('\n');
    expect(reasons).toContain("Helm's records in Secrets were not read: your role forbids it.");
    expect(reasons).toMatch(/`widgets\.example\.com`.* could not be read: your role forbids it/);
  });
});

describe('one line and exit status 2', () => {
  const changed = (change: (text: string) => string) => {
    const text = change(readFileSync(cluster.environment.KUBECONFIG, 'utf8'));
    return { kubeconfig: join(makeFolder({ config: text }), 'config') };
  };

  test('for no kubectl', async () => {
    vi.stubEnv('PATH', makeFolder()).stubEnv('KUBECONFIG', cluster.environment.KUBECONFIG);
    const result = await mergelint(makeFolder(), ['audit']).finally(() => vi.unstubAllEnvs());
    expectLine(result, /kubectl is not on PATH/);
  });

  test('for no context, or an unknown one', async () => {
    const none = changed((text) => text.replace(/^current-context:.*/m, ''));
    expectLine(await spyOn('audit', none), /kubectl has no current context/);
    expectLine(await spyOn('audit --context prod'), /kubectl has no context `prod`/);
  });

  test('for an expired login', async () => {
    const expired = changed((text) => text.replaceAll(/token: .*/g, 'token: expired'));
    expectLine(await spyOn('audit', expired), /The login of context `lab` has expired/);
  });
});

// These change the cluster, so they come last.
describe('what the audit says', () => {
  let report;

  test('has each fault, and no other', async () => {
    report = (await spyOn('audit --format json')).json();
    const codes = ({ name }) => [
      name,
      findingsOf(report, name)
        .map(({ code }) => code)
        .sort(),
    ];
    expect(EVERYTHING.map(codes)).toEqual(EVERYTHING.map(({ name, codes }) => [name, codes]));
    const others = report.findings.filter(({ file }) => !EVERYTHING.some(({ name }) => file.endsWith(`/${name}`)));
    expect(others).toMatchObject([{ resource: 'Deployment/elsewhere' }]);
    expect(JSON.stringify(report)).not.toContain(PASSWORD);
  });

  test('of each release is what a server-side upgrade then does', async () => {
    const real = await mapInTurns(RELEASES, async ({ name }) => {
      const { accepted } = await attemptFor(name, 'helm upgrade NAME . --server-side=true --timeout=5s');
      return [name, accepted ? 'ready' : 'refused'];
    });
    expect(Object.fromEntries(report.releases.map(({ name, verdict }) => [name, verdict]))).toEqual(
      Object.fromEntries(real),
    );
  });

  test('of each other object is what a server-side apply then does', async () => {
    const real = await mapInTurns(OBJECTS, async ({ name }) => [
      name,
      (await attemptFor(name, 'kubectl apply --server-side --dry-run=server -f templates/app.yaml')).accepted,
    ]);
    const isReady = (name) => findingsOf(report, name).every(({ severity }) => severity !== 'error');
    expect(OBJECTS.map(({ name }) => [name, isReady(name)])).toEqual(real);
  });

  test('to run does repair each', async () => {
    const repairable = EVERYTHING.filter(
      ({ name, codes, edit, corrected }) =>
        codes.length > 0 && name !== 'h3-kind-gone' && (edit ?? corrected ?? name.endsWith('lost')),
    );
    await mapInTurns(repairable, async ({ name, corrected }) => {
      if (corrected) setManifest(name, corrected);
      const steps = report.releases.find((release) => release.name === name)?.repairs ?? [
        findingsOf(report, name)[0].rollout,
      ];
      for (const { command } of steps.filter(({ command }) => /^(helm|kubectl)/.test(command)))
        await runFor(
          name,
          command.replace('CHART', '.').replace(' -f VALUES', '').replace('FILE', 'templates/app.yaml'),
        );
    });
    await runFor('stuck-upgrade', /`(helm rollback.*?)`/.exec(findingsOf(report, 'stuck-upgrade')[0].message)[1]);
    const after = (await spyOn('audit --format json')).json();
    expect([...repairable, { name: 'stuck-upgrade' }].flatMap(({ name }) => findingsOf(after, name))).toEqual([]);
  });

  test('of a kind that is gone holds for a chart without it too', async () => {
    setManifest('h3-kind-gone', CONFIG);
    expect((await attemptFor('h3-kind-gone', 'helm upgrade NAME .')).stderr).toContain('current release manifest');
  });
});

describe('`--cluster`', () => {
  const storedEnv = async (name: string) =>
    JSON.parse(await cluster.run(`kubectl get -n other deployment ${name} -o json`)).spec.template.spec.containers[0]
      .env;

  test("grades a chart's fix by the release that runs, only reads, and its step stores the right object", async () => {
    const folder = makeFolder({
      ...chart('api'),
      'api/values-prod.yaml': 'env:\n  - { name: B, value: old }\n  - { name: B, value: new }\n',
    });
    await cluster.run('helm3 install live ./api -n other -f api/values-prod.yaml', { cwd: folder });
    const careful = await spyOn('fix --cluster', { folder });
    expect(careful.stdout).toMatch(/More can be fixed with --unsafe[^]*Changed nothing/);
    expect(
      careful.commands.filter((line) => !/^(config current-context|version|api-resources|get)\b/.test(line)),
    ).toEqual([]);
    await spyOn('fix --cluster --unsafe', { folder });
    const { findings } = (await spyOn('check --cluster --format json', { folder })).json();
    expect(findings).toMatchObject([{ code: 'deploy-diverges' }]);
    await cluster.run(findings[0].rollout.command, { cwd: folder });
    expect(await storedEnv('live')).toEqual([
      { name: 'MODE', value: 'fast' },
      { name: 'B', value: 'new' },
    ]);
    expect((await spyOn('check --cluster --strict', { folder })).status).toBe(0);
  });

  test("finds a conflict with an edit by hand, on the file's own line, in the context's namespace", async () => {
    const folder = makeFolder({ 'app.yaml': deployment('', 'replicas: 2').replaceAll('NAME', 'scaled') });
    const apply = 'kubectl apply --server-side -n other -f app.yaml';
    await cluster.run(`${apply} && kubectl scale -n other deployment scaled --replicas=5`, { cwd: folder });
    await cluster.run('kubectl config set-context inner --cluster=lab --user=lab --namespace=other');
    const { findings } = (await spyOn('check --cluster --context inner --format json', { folder })).json();
    expect(findings).toMatchObject([{ code: 'deploy-rejected', severity: 'error', file: 'app.yaml', line: 5 }]);
    expect((await cluster.attempt(apply, { cwd: folder })).stderr).toContain('conflict');
    await cluster.run(findings[0].rollout.command, { cwd: folder });
    await cluster.run(apply, { cwd: folder });
  });
});

test('a server that does not answer gives one line and exit status 2', async () => {
  cluster.stop();
  expectLine(await spyOn('audit'), /The server of context `lab` does not answer/);
});
