// Records what a real Argo CD renders of the cases in test/support/argocd-cases.ts, which the tests compare with.
// It needs `argocd` and `redis-server` on PATH (conda-forge: argocd-cli, redis-server), and a lab of its own:
//   eval "$(scripts/cluster up)" && npx tsx scripts/record-argocd.ts
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { dirname, join } from 'pathe';
import { ARGO_CASES, ARGO_FILES, argoObject, HERE } from '../test/support/argocd-cases';
import { installCrds } from '../test/support/cluster';

interface KubeObject {
  readonly kind?: string;
  readonly metadata: { name: string; annotations?: Record<string, string> };
}

const RECORDING = join(__dirname, '../test/fixtures/argocd/recorded.json');
const API = 'http://127.0.0.1:18080/api';
const folder = mkdtempSync(join(tmpdir(), 'argocd-'));
const repository = join(folder, 'repository');

void record();

async function record(): Promise<void> {
  commitFiles();
  prepareCluster();
  const servers = startServers();
  try {
    while (!(await fetch(`${API}/version`).catch(() => undefined))?.ok) {
      if (servers.some(({ exitCode }) => exitCode !== null)) throw new Error('A server has stopped.');
      await sleep(500);
    }
    const lines: string[] = [];
    for (const name of Object.keys(ARGO_CASES)) lines.push(`  "${name}": ${JSON.stringify(await renderCase(name))}`);
    writeFileSync(RECORDING, `{\n${lines.join(',\n')}\n}\n`);
  } finally {
    for (const server of servers) server.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  }
}

/** The objects of each Application by its name, or `refused`. */
async function renderCase(name: string): Promise<Record<string, KubeObject[]> | 'refused'> {
  const object = JSON.parse(JSON.stringify(argoObject(name)).replaceAll(HERE, `file://${repository}`)) as KubeObject;
  const generated =
    object.kind === 'Application'
      ? { applications: [object] }
      : await ask<{ applications?: KubeObject[] }>('applicationsets/generate', { applicationSet: object });
  if (!generated) return 'refused';
  const rendered: Record<string, KubeObject[]> = {};
  for (const application of generated.applications ?? []) {
    const created = await ask('applications?validate=false&upsert=true', application);
    const own = application.metadata.name;
    const answer = created && (await ask<{ manifests?: string[] }>(`applications/${own}/manifests`));
    if (!answer) return 'refused';
    rendered[own] = (answer.manifests ?? []).map((text) => withoutTracking(JSON.parse(text) as KubeObject));
  }
  return rendered;
}

async function ask<Answer extends object>(path: string, body?: object): Promise<Answer | undefined> {
  const request = body && { method: 'POST', body: JSON.stringify(body) };
  const response = await fetch(`${API}/v1/${path}`, { ...request, headers: { 'Content-Type': 'application/json' } });
  if (response.ok) return (await response.json()) as Answer;
  console.log(`${path}: ${(await response.text()).slice(0, 600)}`);
  return undefined;
}

function withoutTracking(object: KubeObject): KubeObject {
  delete object.metadata.annotations?.['argocd.argoproj.io/tracking-id'];
  if (Object.keys(object.metadata.annotations ?? {}).length === 0) delete object.metadata.annotations;
  return object;
}

function commitFiles(): void {
  for (const [name, text] of Object.entries(ARGO_FILES)) {
    mkdirSync(dirname(join(repository, name)), { recursive: true });
    writeFileSync(join(repository, name), text);
  }
  const identity = ['-c', 'user.name=lab', '-c', 'user.email=lab@example.invalid'];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    [...identity, 'commit', '-qm', 'Add the cases'],
  ]) {
    execFileSync('git', args, { cwd: repository });
  }
}

function prepareCluster(): void {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  installCrds(
    ['Application', 'ApplicationSet', 'AppProject'].map((kind) => ({
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${kind.toLowerCase()}s.argoproj.io` },
      spec: {
        group: 'argoproj.io',
        scope: 'Namespaced',
        names: { kind, plural: `${kind.toLowerCase()}s` },
        versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
      },
    })),
  );
  const metadata = (name: string): object => ({
    name,
    namespace: 'argocd',
    labels: { 'app.kubernetes.io/part-of': 'argocd' },
  });
  const items = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-cm') },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata('argocd-rbac-cm') },
    { apiVersion: 'v1', kind: 'Secret', metadata: metadata('argocd-secret') },
  ];
  execFileSync('kubectl', ['apply', '-f', '-'], { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
}

/** The `argocd` program is each of Argo CD's servers too. They call Helm 3 `helm`. */
function startServers(): ChildProcess[] {
  writeFileSync(join(folder, 'helm'), '#!/bin/sh\nexec helm3 "$@"\n', { mode: 0o755 });
  const env = {
    ...process.env,
    PATH: `${folder}:${process.env.PATH}`,
    TMPDIR: folder,
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_PLUGINSOCKFILEPATH: folder,
  };
  const start = (name: string, flags: string): ChildProcess =>
    spawn('argocd', `${flags} --address 127.0.0.1 --metrics-address 127.0.0.1 --redis 127.0.0.1:16379`.split(' '), {
      env: { ...env, ARGOCD_BINARY_NAME: name },
      stdio: 'ignore',
    });
  return [
    spawn('redis-server', ['--bind', '127.0.0.1', '--port', '16379', '--save', ''], { cwd: folder, stdio: 'ignore' }),
    start('argocd-repo-server', '--port 18081 --metrics-port 18084 --disable-tls'),
    start(
      'argocd-server',
      '--port 18080 --metrics-port 18083 --namespace argocd --insecure --disable-auth --repo-server 127.0.0.1:18081 --repo-server-plaintext',
    ),
  ];
}
