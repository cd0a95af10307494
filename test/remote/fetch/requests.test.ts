import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { secondsBeforeRetry } from '../../../server/src/remote/fetch/client';
import { chartInRepository, ociChart } from '../../../server/src/remote/source';
import { chartFiles, serveSources } from '../../support/sources';
import { failure, revision, user } from './user';

const charts = [chartFiles('shop', '1.0.0')];
const file = ({ helm }) => ({ kind: 'file', url: `${helm}/a.yaml` });
const withLimits = (limits) => (real) => ({ send: (request, signal) => real.send({ ...request, ...limits }, signal) });

test('loopback is not contacted, however it is spelled, until its host and port are allowed', async () => {
  const sources = await serveSources({ charts });
  const { fetch } = user({ allowHosts: [sources.otherHost] });
  const port = sources.host.split(':')[1];
  for (const host of ['127.0.0.1', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'].map((name) => `${name}:${port}`)) {
    for (const source of [
      chartInRepository(`http://${host}`, 'shop'),
      ociChart(`oci://${host}/charts/shop`),
      revision(`http://${host}/git/a.git`, 'any'),
    ]) {
      expect(await fetch(source)).toEqual(failure(/is a loopback address.*--allow-host/));
    }
  }
  expect(sources.requests).toEqual([]);
});

test.each(['http://HOST/redirect', 'http://HOST/absolute', 'oci://HOST/redirect', 'oci://HOST/token-realm'])(
  '%s cannot send the client on to a host that is not allowed',
  async (url) => {
    const { host, otherHost, requests } = await serveSources({ charts });
    const source = chartInRepository(url.replace('HOST', host), 'shop');
    expect(await user({ allowHosts: [host] }).fetch(source)).toEqual(failure(`--allow-host ${otherHost}`));
    expect(requests.filter((line) => line.startsWith('other'))).toEqual([]);
    expect(await user({ allowHosts: [host, otherHost] }).fetch(source)).toMatchObject({ isNew: true });
  },
);

test('the connection goes to the address that was judged, with no second look-up', async () => {
  const { host } = await serveSources({ charts });
  const network = () => ({ findRoute: async () => ({ scope: 'loopback', addresses: ['127.0.0.1'] }) });
  const source = chartInRepository(`http://${host.replace('127.0.0.1', 'charts.invalid')}/charts`, 'shop');
  expect(await user({ allowHosts: ['charts.invalid'], network }).fetch(source)).toMatchObject({ isNew: true });
});

test('with only allowed hosts, another name is not even looked up', async () => {
  const network = () => ({ findRoute: () => expect.unreachable() });
  const source = chartInRepository('https://charts.example', 'shop');
  expect(await user({ onlyAllowedHosts: true, network }).fetch(source)).toEqual(failure(/not among the allowed hosts/));
});

test.each(['?', '#', '\\'])("one host's answer is not kept under another's name by %s@", async (sign) => {
  const { host, requests } = await serveSources({ intercept: (_, out) => out.end('a: 1') });
  const source = { kind: 'file', url: `http://${host}${sign}@files.example/a.yaml` };
  expect(await user({ allowHosts: [host] }).fetch(source)).toEqual(failure(/before the `@`/));
  expect(requests).toEqual([]);
});

test.each([
  ['a busy server', (_, out) => out.writeHead(503, { 'retry-after': '0' }).end(), /503 for the file, 4 times/, 4],
  ['a loop', (_, out) => out.writeHead(302, { location: 'a.yaml' }).end(), /redirects more than 10 times/, 11],
  ['another protocol', (_, out) => out.writeHead(302, { location: 'file:///a' }).end(), /not an HTTP URL/, 1],
  ['a large file', (_, out) => out.end(Buffer.alloc(33 << 20)), /larger than the limit of 32 MB/, 1],
])('%s fails', async (_, intercept, reason, count) => {
  const sources = await serveSources({ intercept });
  expect(await user({ allowHosts: [sources.host] }).fetch(file(sources))).toEqual(failure(reason));
  expect(sources.requests).toHaveLength(count);
});

test('the limit of an index counts what it unpacks to', async () => {
  const intercept = (_, out) => out.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(100_000)));
  const { host, helm } = await serveSources({ intercept });
  const { fetch } = user({ allowHosts: [host], network: withLimits({ byteLimit: 10_000 }) });
  expect(await fetch(chartInRepository(helm, 'shop'))).toEqual(failure(/larger than the limit/));
});

test('a download that is cut off is not kept, but tried again', async () => {
  let cuts = 1;
  const intercept = ({ socket }, out) =>
    cuts-- > 0 && [out.writeHead(200, { 'content-length': 9 }).write('a: ', () => socket.destroy())];
  const sources = await serveSources({ files: { 'a.yaml': 'a: whole\n' }, intercept });
  const { fetch, read } = user({ allowHosts: [sources.host] });
  await fetch(file(sources));
  expect(read(file(sources))).toBe('a: whole\n');
});

test.each([
  [{ silenceSeconds: 0.05 }, () => true, /sent nothing for/],
  [{ silenceSeconds: 0.05 }, (_, out) => [out.write('a')], /sent nothing for/],
  [{ totalSeconds: 0.05 }, (_, out) => [out.write('a')], /took more than/],
])('a server that stalls is given up: %j', async (limits, intercept, reason) => {
  const sources = await serveSources({ intercept });
  const { fetch } = user({ allowHosts: [sources.host], network: withLimits(limits) });
  expect(await fetch(file(sources))).toEqual(failure(reason));
});

test.each([
  ['a download', file, () => true],
  ['a wait', file, (_, out) => out.writeHead(429, { 'retry-after': '3600' }).end()],
  ['git', ({ git }) => revision(`${git}/app.git`, 'any'), () => true],
])('cancelling ends %s, and leaves nothing', async (_, source, answer) => {
  const cancel = new AbortController();
  const intercept = (request, out) =>
    setTimeout(() => cancel.abort(new Error('cancelled')), 20) && answer(request, out);
  const sources = await serveSources({ intercept });
  const { startRun, home } = user({ allowHosts: [sources.host] });
  await expect(startRun(cancel.signal).fetch(source(sources))).rejects.toThrow('cancelled');
  expect(
    readdirSync(home, { recursive: true }).filter((path) => /mergelint.\w+./.test(path) && !path.endsWith('partial')),
  ).toEqual([]);
});

test('the wait before a retry is what the server asks, within a bound, and otherwise doubles', () => {
  const now = Date.parse('2024-01-01T00:00:00Z');
  const asked = ['2', '3600', 'Mon, 01 Jan 2024 00:00:05 GMT', 'Sun, 31 Dec 2023 00:00:00 GMT', 'soon'];
  expect(asked.map((header) => secondsBeforeRetry(0, header, now))).toEqual([2, 30, 5, 0, 0.5]);
  expect([0, 1, 2].map((retries) => secondsBeforeRetry(retries))).toEqual([0.5, 1, 2]);
});
