import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';

const SCRIPT = fileURLToPath(new URL('../../scripts/cluster', import.meta.url));

/**
 * Starts an empty API server on loopback that enforces roles, for work that looks at a whole cluster. Its kubeconfig
 * names no other server, and has the contexts `lab`, which may do anything, and `viewer`, which has no role yet.
 */
export async function startOwnCluster() {
  const env = { ...process.env, PORT: String(await findFreePorts()), RBAC: '1' };
  const stop = () => void execFileSync(SCRIPT, ['down'], { env });
  try {
    const exported = execFileSync(SCRIPT, ['up'], { env, encoding: 'utf8', stdio: 'pipe' });
    const [, programs, kubeconfig] = /PATH=(.+):\$PATH KUBECONFIG=(.+)/.exec(exported);
    const environment = { PATH: `${programs}:${process.env.PATH}`, KUBECONFIG: kubeconfig };
    /** Runs a line as a user would paste it. A refusal is a result, not an error. */
    const attempt = (line: string, { cwd = undefined, input = '' } = {}) =>
      new Promise<{ accepted: boolean; stdout: string; stderr: string }>((resolve) => {
        const options = { cwd, env: { ...env, ...environment }, maxBuffer: 2 ** 28 };
        const child = execFile('sh', ['-c', line], options, (error, stdout, stderr) =>
          resolve({ accepted: !error, stdout, stderr }),
        );
        child.stdin.on('error', () => undefined).end(input);
      });
    const run = async (line: string, options = {}) => {
      const { accepted, stdout, stderr } = await attempt(line, options);
      if (!accepted) throw new Error(`${line} failed: ${stderr}`);
      return stdout;
    };
    return { environment, programs, attempt, run, stop };
  } catch (error) {
    stop();
    throw error;
  }
}

/** The first of three in a row. They are below the range from which the system takes ports for connections. */
async function findFreePorts(): Promise<number> {
  for (let port = 18443; ; port += 3) {
    if ((await Promise.all([port, port + 1, port + 2].map(isFree))).every(Boolean)) return port;
  }
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  return once(server, 'listening').then(
    () => new Promise((resolve) => server.close(() => resolve(true))),
    () => false,
  );
}

/** As `map`, a few at a time. */
export async function mapInTurns<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>) {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all([worker(), worker(), worker()]);
  return results;
}
