import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { join } from 'pathe';
import { expect, onTestFinished, test } from 'vitest';
import { chartInRepository } from '../../../server/src/remote/source';
import { makeFolder } from '../../support/folder';
import { chartFiles, serveSources } from '../../support/sources';
import { failure, revision, user } from './user';

async function serve() {
  const served = await serveSources({
    tls: true,
    charts: [chartFiles('shop', '1.0.0')],
    git: { app: { v1: { a: '' } } },
  });
  const sources = [
    chartInRepository(served.helm, 'shop'),
    chartInRepository(served.oci, 'shop'),
    revision(`${served.git}/app.git`, 'tag', 'v1'),
  ];
  return { ...served, sources };
}

/** It leads to `target` alone, for the login `me:dummy`. */
async function startProxy(target) {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    socket.on('error', () => socket.destroy());
    if (url !== target || headers['proxy-authorization'] !== `Basic ${btoa('me:dummy')}`)
      return socket.end('HTTP/1.1 407 No\r\n\r\n');
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(Number(target.split(':')[1]), '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return { tunnels, address: `127.0.0.1:${proxy.address().port}` };
}

test('a certificate that is not trusted fails, with no retreat to plain HTTP', async () => {
  const { host, sources, requests } = await serve();
  const { fetch } = user({ allowHosts: [host] });
  for (const source of sources) expect(await fetch(source)).toEqual(failure(/not trusted.*NODE_EXTRA_CA_CERTS/));
  expect(requests).toEqual([]);
});

test('a proxy that refuses is named, without its login', async () => {
  const { host, sources } = await serve();
  const { address } = await startProxy(host);
  for (const HTTPS_PROXY of [`http://me:stale@${address}`, `socks5://${address}`]) {
    expect(await user({ allowHosts: [host], environment: { HTTPS_PROXY } }).fetch(sources[0])).toEqual({
      failure: `The proxy did not connect to \`${host}\`. Check HTTPS_PROXY and NO_PROXY.`,
    });
  }
});

test("the user's own authority and proxy serve every kind of source", async () => {
  const { host, sources, requests, certificateFile } = await serve();
  const { address, tunnels } = await startProxy(host);
  const script = `import { createHost } from './server/src/host/host';
    import { createFetcher } from './server/src/remote/fetch/fetcher';
    const policy = { allowedHosts: [{ name: '127.0.0.1' }], onlyAllowedHosts: true, mirrors: [] };
    const { fetch } = createFetcher(createHost(), policy, new AbortController().signal);
    Promise.all(${JSON.stringify(sources)}.map(fetch)).then((results) => console.log(JSON.stringify(results)));`;
  // Node reads the certificates only when it starts.
  const program = join(makeFolder(), 'fetch.cjs');
  await build({
    stdin: { contents: script, resolveDir: process.cwd() },
    bundle: true,
    platform: 'node',
    outfile: program,
  });
  const fetchWith = async (environment) => {
    const own = { PATH: process.env.PATH, HOME: makeFolder(), NODE_EXTRA_CA_CERTS: certificateFile };
    const { stdout } = await promisify(execFile)(process.execPath, [program], { env: { ...own, ...environment } });
    return JSON.parse(stdout).map(({ version, failure }) => version ?? failure);
  };
  const HTTPS_PROXY = `http://me:dummy@${address}`;
  expect(await fetchWith({ HTTPS_PROXY })).toEqual(['1.0.0', '1.0.0', 'v1']);
  expect(tunnels.splice(0)).toHaveLength(requests.length);
  expect(await fetchWith({ HTTPS_PROXY, NO_PROXY: '127.0.0.1' })).toEqual(['1.0.0', '1.0.0', 'v1']);
  expect(tunnels).toEqual([]);
});
