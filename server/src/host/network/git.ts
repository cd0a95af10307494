import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { join } from 'pathe';
import { DOWNLOAD_LIMITS } from '../../base/limits';
import type { Git, GitRelay } from '../../base/network';
import { runProcess } from '../process';

/** The two requests of git's smart protocol that read. */
const READING = ['/info/refs?service=git-upload-pack', '/git-upload-pack'];
const RELAYED_HEADERS = ['accept', 'content-type', 'content-encoding', 'git-protocol', 'user-agent'];

const SETTINGS = `
[protocol]
version = 2
[http]
followRedirects = false
[fetch]
unpackLimit = 1
[gc]
auto = 0
[maintenance]
auto = false
`;

export async function withGit<Result>(
  scratch: string,
  relay: GitRelay,
  signal: AbortSignal,
  work: (git: Git) => Promise<Result>,
): Promise<Result> {
  const repository = join(scratch, 'repository');
  const options = { checked: process.cwd(), environment: isolate(scratch, repository), signal };
  const git: Git = (args, outputLimit, input) =>
    runProcess('git', args, { ...options, input, outputLimit, timeLimitSeconds: DOWNLOAD_LIMITS.totalSeconds });
  // Other users of the machine can reach the port, but cannot read the file that holds this path.
  const secret = `/${randomUUID()}`;
  const server = createServer((request, response) => {
    const path = READING.find((known) => request.url === secret + known);
    if (path) forward(relay, path, request, response).catch(() => response.writeHead(502).end());
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}`;
    const made = await runProcess('git', ['init', '--bare', '--quiet', '--template='], options);
    if (made?.status === 0)
      await appendFile(join(repository, 'config'), `${SETTINGS}[remote "origin"]\nurl = ${url}\n`);
    return await work(git);
  } finally {
    server.close().closeAllConnections();
  }
}

async function forward(relay: GitRelay, path: string, request: IncomingMessage, out: ServerResponse): Promise<void> {
  const relayed = Object.entries(request.headers).filter(([name]) => RELAYED_HEADERS.includes(name));
  const headers = Object.fromEntries(relayed.map(([name, value]) => [name, String(value)]));
  const response = await relay({ path, headers, body: request.method === 'POST' ? await buffer(request) : undefined });
  out.writeHead(response.status, { 'content-type': response.headers['content-type'] ?? '' }).end(response.body);
}

/** The user's settings could add a header, a hook or another URL. In a hook, git's variables name the user's repository. */
function isolate(home: string, repository: string): Record<string, string | undefined> {
  const inherited = Object.keys(process.env).filter((name) => /^GIT_(?!EXEC_PATH$)|_proxy$|_ASKPASS$/i.test(name));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: home,
    XDG_CONFIG_HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_DIR: repository,
    GIT_ALLOW_PROTOCOL: 'http',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
}
