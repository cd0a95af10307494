import { readFileSync, statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { basename } from 'pathe';
import { describe, expect, test } from 'vitest';
import { chartInRepository, ociChart } from '../../../server/src/remote/source';
import { digestOf, packArchive } from '../../support/archives';
import { chartFiles, serveSources } from '../../support/sources';
import { artifact, failure, user } from './user';

const VERSIONS = ['1.9.0', '1.10.0', '1.11.0-rc.1', '2.0.0', '1.2.0+build.5'];
const charts = [...VERSIONS.map((version) => chartFiles('shop', version)), chartFiles('cart', '0.1.0')];
const archive = packArchive(chartFiles('shop', '1.0.0'), 'shop/');

describe.each(['http', 'oci'])('a chart by %s', (scheme) => {
  const shop = ({ host }, version, traits = 'charts') =>
    chartInRepository(`${scheme}://${host}/${traits}`, 'shop', version);

  test.each([
    ['1.9.0', '1.9.0'],
    ['>=1.2, <2', '1.10.0'],
    ['^1.0.0-0', '1.11.0-rc.1'],
    ['', '2.0.0'],
    ['1.2.0+build.5', '1.2.0+build.5'],
    ['~1.2', '1.2.0+build.5'],
  ])('version "%s" is %s', async (wanted, version) => {
    const sources = await serveSources({ charts });
    const { fetch, find } = user({ allowHosts: [sources.host] });
    expect(await fetch(shop(sources, wanted, 'token-paged-busy'))).toEqual({ version, isNew: true });
    const { path } = find(shop(sources, version, 'token-paged-busy'));
    expect(basename(path)).toBe(`shop-${version}.tgz`);
    expect(readFileSync(path)).toEqual(packArchive(chartFiles('shop', version), 'shop/'));
    expect(statSync(path).mode & 0o222).toBe(0);
  });

  test('a pinned version causes no second request, and a range no second download', async () => {
    const sources = await serveSources({ charts });
    const { fetch } = user({ allowHosts: [sources.host] });
    await fetch(shop(sources, '2.x'));
    sources.requests.length = 0;
    expect(await fetch(shop(sources, '2.0.0'))).toEqual({ version: '2.0.0', isNew: false });
    expect(sources.requests).toEqual([]);
    expect(await fetch(shop(sources, '2.x'))).toEqual({ version: '2.0.0', isNew: false });
    expect(sources.requests.filter((line) => /tgz|blobs/.test(line))).toEqual([]);
    sources.addChart(chartFiles('shop', '2.1.0'));
    expect(await fetch(shop(sources, '2.x'))).toEqual({ version: '2.1.0', isNew: true });
  });

  test('an archive that does not match its digest is not kept', async () => {
    const sources = await serveSources({ charts });
    const { fetch, find } = user({ allowHosts: [sources.host] });
    expect(await fetch(shop(sources, '2.0.0', 'tampered'))).toEqual(failure(/does not match its digest/));
    expect(find(shop(sources, '2.0.0', 'tampered'))).toBeUndefined();
  });

  test('a range that nothing meets names the latest version', async () => {
    const sources = await serveSources({ charts });
    const { fetch } = user({ allowHosts: [sources.host] });
    expect(await fetch(shop(sources, '3.x'))).toEqual(failure(/matches `3.x`. The latest is `2.0.0`/));
  });

  test('a mirror needs no other permission, and the cache knows the chart by its own URL', async () => {
    const sources = await serveSources({ charts });
    const { fetch, find } = user({ mirrors: [`https://charts.example/stable=${scheme}://${sources.host}/charts`] });
    const source = chartInRepository('https://charts.example/stable/', 'shop', '1.x');
    await fetch(source);
    expect([find(source).version, find({ ...source, version: '1.10.0' }).version]).toEqual(['1.10.0', '1.10.0']);
  });
});

describe('a chart repository', () => {
  const indexWith = (url, more = '') => `entries:\n  shop:\n  - version: 1.0.0\n    urls: ["${url}"]\n    ${more}\n`;

  test('gives its index once to all the charts of a run', async () => {
    const sources = await serveSources({ charts });
    const run = user({ allowHosts: [sources.host] }).startRun();
    const results = await Promise.all(
      ['shop', 'cart', 'mail'].map((name) => run.fetch(chartInRepository(sources.helm, name))),
    );
    expect(results).toMatchObject([{ version: '2.0.0' }, { version: '0.1.0' }, failure(/no chart `mail`/)]);
    expect(sources.requests.filter((line) => line.includes('index.yaml'))).toHaveLength(1);
  });

  test('may name an archive in a registry, or on a host that has a mirror', async () => {
    const store = await serveSources({ charts: [chartFiles('shop', '1.0.0')] });
    const mirrors = [`https://files.example=${store.helm}`];
    for (const url of [`${store.oci}/shop:1.0.0`, 'https://files.example/shop-1.0.0.tgz']) {
      const { helm, host } = await serveSources({ files: { 'index.yaml': indexWith(url) } });
      const { fetch, find } = user({ allowHosts: [host], mirrors });
      await fetch(chartInRepository(helm, 'shop'));
      expect(readFileSync(find(chartInRepository(helm, 'shop')).path)).toEqual(archive);
    }
  });

  test('may pack its index, call an archive gzip-encoded, and want its query back', async () => {
    const index = gzipSync(indexWith('a/../shop.tgz', `digest: ${digestOf(archive)}`));
    const intercept = ({ url }, out) =>
      out.writeHead(200, { 'content-encoding': 'gzip' }).end(/tgz/.test(url) ? archive : index);
    const { helm, host, requests } = await serveSources({ intercept });
    expect(await user({ allowHosts: [host] }).fetch(chartInRepository(`${helm}?key=1`, 'shop'))).toMatchObject({
      isNew: true,
    });
    expect(requests).toEqual(['main GET /charts/index.yaml?key=1 none', 'main GET /charts/shop.tgz?key=1 none']);
  });

  test.each([
    [{ 'index.yaml': '<html>Sign in</html>' }, /not an index of charts/],
    [{ 'index.yaml': indexWith('shop.tgz'), 'shop.tgz': '<html>Sign in</html>' }, /not a chart archive/],
    [{ 'index.yaml': indexWith('shop.tgz') }, /404 for the archive/],
    [{ 'index.yaml': indexWith('file:///shop.tgz') }, /not a valid/],
    [{ 'index.yaml': indexWith('') }, /no URL for version `1.0.0`/],
  ])('that serves something else fails: %#', async (files, reason) => {
    const { helm, host } = await serveSources({ files });
    expect(await user({ allowHosts: [host] }).fetch(chartInRepository(helm, 'shop'))).toEqual(failure(reason));
  });
});

describe('a registry', () => {
  test('gives a chart by its digest, however that is written', async () => {
    const { oci, host, manifestDigest } = await serveSources({ charts });
    const digest = manifestDigest('shop', '1.9.0');
    const { fetch } = user({ allowHosts: [host] });
    for (const source of [
      ociChart(`${oci}/shop`, digest),
      ociChart(`${oci}/shop`, `1.9.0@${digest}`),
      ociChart(`${oci}/shop@${digest}`),
    ]) {
      expect(await fetch(source)).toEqual({ version: '1.9.0', isNew: true });
    }
  });

  test('cannot give another manifest for a digest', async () => {
    const { oci, host } = await serveSources({ intercept: (_, out) => out.end('{"layers":[]}') });
    const source = ociChart(`${oci}/shop`, digestOf('other'));
    expect(await user({ allowHosts: [host] }).fetch(source)).toEqual(failure(/manifest .* does not match its digest/));
  });

  test("gives Flux's artifact as a tree, by filter and media type", async () => {
    const tree = (text) => ({ './app/a.yaml': text, 'same.yaml': { hardLink: 'app/a.yaml' }, base: { link: 'app' } });
    const artifacts = {
      'app:1.0.0-rc.1': tree('rc'),
      'app:1.0.0-test.1': tree('test'),
      'app:7': tree('7'),
      'app:text': Buffer.from('a'),
    };
    const { oci, host } = await serveSources({ artifacts });
    const { fetch, read } = user({ allowHosts: [host] });
    const range = (more) => artifact(`${oci}/app`, 'range', '>=0.0.0-0', more);
    expect(await fetch(range())).toMatchObject({ version: '1.0.0-test.1' });
    await fetch(range({ tagFilter: '-rc' }));
    expect(['app/a.yaml', 'same.yaml', 'base/a.yaml'].map((file) => read(range({ tagFilter: '-rc' }), file))).toEqual([
      'rc',
      'rc',
      'rc',
    ]);
    expect(await fetch(range({ tagFilter: '(' }))).toEqual(failure(/not a valid regular expression/));
    expect(await fetch(range({ mediaType: 'text/plain' }))).toEqual(failure(/no layer of type `text\/plain`/));
    expect(await fetch(artifact(`${oci}/app`, 'tag', 'text'))).toEqual(failure(/not a tar archive/));
    expect(await fetch(artifact(`${oci}/app`, 'tag', '../../x'))).toEqual(failure(/not a valid tag/));
  });

  test('has tags with a leading `v` that a range takes, unless it is Helm that resolves it', async () => {
    const { oci, host } = await serveSources({ charts: [chartFiles('shop', 'v1.0.0')] });
    const { fetch } = user({ allowHosts: [host] });
    expect(await fetch(artifact(`${oci}/shop`, 'range', '1.x'))).toMatchObject({ version: 'v1.0.0' });
    expect(await fetch(ociChart(`${oci}/shop`, '1.x'))).toEqual(failure(/such as `v1.0.0`.*Pin a version/));
  });

  test('cannot list tags for ever', async () => {
    const intercept = (_, out) => out.writeHead(200, { link: '<list?last=a>; rel="next"' }).end('{"tags":["a"]}');
    const { oci, host } = await serveSources({ intercept });
    expect(await user({ allowHosts: [host] }).fetch(ociChart(`${oci}/shop`))).toEqual(failure(/limit of 200 pages/));
  });
});

test('a single file keeps its name, and a chart archive gets one that says what it is', async () => {
  const files = { 'crds.yaml': 'a: 1\n', download: archive };
  const { helm, host } = await serveSources({ files });
  const { fetch, find, read } = user({ allowHosts: [host] });
  const [manifest, chart] = ['crds.yaml?ref=main', 'download'].map((name) => ({
    kind: 'file',
    url: `${helm}/${name}`,
  }));
  await Promise.all([fetch(manifest), fetch(chart)]);
  expect([manifest, chart].map((source) => basename(find(source).path))).toEqual(['crds.yaml', 'download.tgz']);
  expect(await fetch(manifest)).toMatchObject({ isNew: false });
  files['crds.yaml'] = 'a: 2\n';
  expect(await fetch(manifest)).toMatchObject({ isNew: true });
  expect(read(manifest)).toBe('a: 2\n');
});
