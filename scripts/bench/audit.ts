import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { mapInTurns, startOwnCluster } from '../../test/support/own-cluster';
import { median, MERGELINT, scratchFolder, type Row } from './measure';

const [RELEASES, APPS_IN_RELEASE, OTHER_APPS] = [200, 10, 1334];
const PRINT = 'get deployments,services,configmaps,secrets --all-namespaces --output=json --show-managed-fields';

/** Three objects. Every 50th Deployment sets a variable twice. */
function app(name: string, index: number): string {
  const variables = Array.from({ length: 12 }, (_, each) => `SETTING_${index % 50 === 0 ? each % 11 : each}`);
  return `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.com/app:1
          ports:
            - name: http
              containerPort: 8080
          env:
${variables.map((each, value) => `            - name: ${each}\n              value: "${value}"\n`).join('')}---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - name: http
      port: 80
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
data:
  settings: ${'x'.repeat(500)}
`;
}

function apps(prefix: string, first: number, count: number): string {
  return Array.from({ length: count }, (_, index) => app(`${prefix}-${index}`, first + index)).join('');
}

/** It fills an API server of its own, which takes some minutes. Memory is read from /proc, so it needs Linux. */
export async function* auditRows(): AsyncGenerator<Row> {
  const cluster = await startOwnCluster();
  try {
    await mapInTurns([...Array(RELEASES).keys()], async (index) => {
      const chart = scratchFolder({ 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' });
      fs.mkdirSync(path.join(chart, 'templates'));
      fs.writeFileSync(
        path.join(chart, 'templates/all.yaml'),
        apps(`r${index}`, index * APPS_IN_RELEASE, APPS_IN_RELEASE),
      );
      // Only Helm 3 installs the repeats.
      const helm = index % 5 === 1 ? 'helm' : 'helm3';
      await cluster.run(`${helm} install r${index} . --namespace team-${index % 20} --create-namespace`, {
        cwd: chart,
      });
    });
    await cluster.run('kubectl create --save-config -f -', { input: apps('plain', 0, OTHER_APPS) });
    const environment = { ...process.env, ...cluster.environment };
    const [ours, theirs]: Usage[][] = [[], []];
    for (let round = 0; round < 3; round++) {
      ours.push(await measure(environment, process.execPath, [MERGELINT, 'audit', '--fail-on=never']));
      theirs.push(await measure(environment, 'kubectl', PRINT.split(' ')));
    }
    const summary = await cluster.run(`'${process.execPath}' '${MERGELINT}' audit | tail -2`);
    console.error(summary);
    const row = (what: string, figure: keyof Usage): Row => ({
      work: `\`audit\` of 10,000 objects and 200 releases, ${what}`,
      ours: median(ours.map((usage) => usage[figure])),
      unit: figure === 'memory' ? 'MB' : 'ms',
      peer: '`kubectl get` of them as JSON',
      theirs: median(theirs.map((usage) => usage[figure])),
    });
    yield { ...row('time', 'wall'), target: 2 };
    yield row('processor time', 'processor');
    yield row('memory', 'memory');
  } finally {
    cluster.stop();
  }
}

type Usage = Record<'wall' | 'processor' | 'memory', number>;

/** Of the program and its children together. Their memory is looked at every 50 ms. */
async function measure(env: NodeJS.ProcessEnv, program: string, args: string[]): Promise<Usage> {
  const [start, used] = [performance.now(), childrenProcessorTime()];
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  let most = 0;
  const timer = setInterval(() => (most = Math.max(most, residentKilobytes(String(child.pid)))), 50);
  const [status] = await once(child, 'close').finally(() => clearInterval(timer));
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed`);
  return { wall: performance.now() - start, processor: childrenProcessorTime() - used, memory: most / 1024 };
}

/** Pages that several processes share, such as kubectl's code, are counted once. */
function residentKilobytes(pid: string): number {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0);
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return children.reduce((sum: number, each: string) => sum + residentKilobytes(each), own);
  } catch {
    return 0;
  }
}

/** In milliseconds, of all that have ended. Linux counts it in hundredths of a second. */
function childrenProcessorTime(): number {
  const [user, system] = fs
    .readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ')
    .slice(13, 15);
  return 10 * (Number(user) + Number(system));
}
