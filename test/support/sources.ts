import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { dump, load } from 'js-yaml';
import { join } from 'pathe';
import { onTestFinished } from 'vitest';
import { digestOf, packArchive } from './archives';
import { git, makeFolder, write } from './folder';

export { chartFiles } from './archives';

export const LOGIN = { username: 'reader', password: 'dummy-password' };
export const BASIC = btoa(`${LOGIN.username}:${LOGIN.password}`);
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

/**
 * Serves sources on loopback until the test ends. The servers run in this process, so start a program with `execFile`,
 * and not with `spawnSync`.
 *
 *   charts     [FILES]                 at `helm` and below `oci`; each Chart.yaml gives the name and the version
 *   artifacts  { 'NAME:TAG': FILES }   below `oci`, as Flux pushes them
 *   git        { NAME: { TAG: FILES } }  at `${git}/NAME.git`: for each tag, in order, a commit on `main`
 *   files      { NAME: TEXT }          below `helm`
 *   tls        true                    HTTPS, with the certificate in `certificateFile`
 *   intercept  (request, response)     answers a request itself, if it returns something
 *
 * In place of `charts` or `git`, a URL may name traits, joined by dashes: `oci://${host}/private-redirect`.
 *   private    needs LOGIN; a registry takes it in exchange for a token, or with `basic` as it is
 *   token      a registry wants a token, but gives one to anybody
 *   realm      tokens come from `otherHost`
 *   redirect   archives, blobs and git are redirected to `otherHost`
 *   absolute   the index has absolute URLs, on `otherHost`
 *   paged      tags come two at a time
 *   busy       each URL answers 429 once
 *   tampered   an archive unpacks, but does not match its digest
 *
 * `requests` has a line for each: `main|other METHOD PATH none|basic|bearer`.
 */
export async function serveSources({ charts = [], artifacts = {}, git = {}, files = {}, tls = false, intercept } = {}) {
  const folder = makeFolder();
  const site = { folder, files, packages: [], tokens: new Map(), refused: new Set(), scheme: tls ? 'https' : 'http' };
  const addChart = (chart) => site.packages.push(packChart(chart));
  charts.forEach(addChart);
  site.packages.push(...Object.entries(artifacts).map(packArtifact));
  const commit = (name, tag, tree) => commitTag(join(folder, `${name}.git`), tag, tree);
  for (const [name, tags] of Object.entries(git))
    for (const [tag, tree] of Object.entries(tags)) commit(name, tag, tree);

  const requests = [];
  const certificate = tls ? makeCertificate(folder) : undefined;
  async function listen(label) {
    const server = (tls ? https.createServer(certificate) : http.createServer()).on('request', async (request, out) => {
      const scheme = request.headers.authorization?.split(' ')[0].toLowerCase() ?? 'none';
      requests.push(`${label} ${request.method} ${request.url} ${scheme}`);
      const sent = await buffer(request);
      if (intercept?.(request, out)) return;
      const [status, body, headers] = route(site, request, sent);
      out.writeHead(status, headers).end(body);
    });
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${server.address().port}`;
  }
  const [host, otherHost] = [await listen('main'), await listen('other')];
  Object.assign(site, { other: `${site.scheme}://${otherHost}` });
  return {
    host,
    otherHost,
    helm: `${site.scheme}://${host}/charts`,
    oci: `oci://${host}/charts`,
    git: `${site.scheme}://${host}/git`,
    certificateFile: join(folder, 'cert.pem'),
    requests,
    addChart,
    /** Adds a commit with a tag, and returns the commit's name. */
    commit,
    repository: (name) => join(folder, `${name}.git`),
    manifestDigest: (name, tag) => digestOf(site.packages.find((one) => one.name === name && one.tag === tag).manifest),
  };
}

function packChart(files) {
  const { name, version } = load(files['Chart.yaml']);
  const archive = packArchive(files, `${name}/`);
  const manifest = describeLayer(CHART_LAYER, archive, { 'org.opencontainers.image.version': version });
  return { name, version, archive, manifest, file: `${name}-${version}.tgz`, tag: version.replace('+', '_') };
}

function packArtifact([reference, files]) {
  const [name, tag] = reference.split(':');
  const archive = Buffer.isBuffer(files) ? files : packArchive(files);
  return { name, tag, archive, manifest: describeLayer('application/vnd.cncf.flux.content.v1.tar+gzip', archive) };
}

function describeLayer(mediaType, archive, annotations) {
  const layers = [{ mediaType, digest: digestOf(archive), size: archive.length }];
  return JSON.stringify({ schemaVersion: 2, layers, annotations });
}

function commitTag(repository, tag, files) {
  const tree = makeFolder();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content.link === 'string') symlinkSync(content.link, join(tree, name));
    else write(join(tree, name), content);
  }
  git(tree, 'init', '--quiet', '--bare', '--initial-branch=main', repository);
  const run = (...args) => git(tree, '--git-dir', repository, '--work-tree=.', ...args);
  run('add', '--all', '--force');
  run('commit', '--quiet', '--allow-empty', '--message', tag);
  run('tag', '--message', tag, tag);
  return run('rev-parse', 'HEAD').trim();
}

function makeCertificate(cwd) {
  const words =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test';
  execFileSync('openssl', [...words.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], { cwd, stdio: 'pipe' });
  return { key: readFileSync(join(cwd, 'key.pem')), cert: readFileSync(join(cwd, 'cert.pem')) };
}

const json = (value, headers) => [200, JSON.stringify(value), headers];
const isSignedIn = ({ headers }) => headers.authorization === `Basic ${BASIC}`;
const redirect = (site, { url, traits }) => [
  307,
  '',
  { location: site.other + url.replace(traits.join('-'), 'store') },
];

/** Answers with the status, the body and the headers. */
function route(site, { method, url, headers }, body) {
  const { pathname, searchParams: query } = new URL(url, 'http://127.0.0.1');
  const [, isOci, first, rest = ''] = /^(\/v2)?\/([^/]*)(?:\/(.*))?$/.exec(decodeURIComponent(pathname));
  const traits = first.split('-');
  const ask = { method, url, headers, body, query, traits, has: (trait) => traits.includes(trait) };
  if (pathname === '/token') return issueToken(site, ask);
  if (ask.has('busy') && !site.refused.has(url)) return site.refused.add(url) && [429, '', { 'retry-after': '0' }];
  const wantsBasic = ask.has('private') && (!isOci || ask.has('basic'));
  if (wantsBasic && !isSignedIn(ask)) return [401, '', { 'www-authenticate': 'Basic realm="test"' }];
  if (isOci) return serveRegistry(site, ask, rest);
  return /^[^/]+\.git\//.test(rest) ? serveGit(site, ask, rest) : serveRepository(site, ask, rest);
}

function serveArchive(site, ask, { archive }) {
  if (ask.has('redirect')) return redirect(site, ask);
  // These bytes are the time in gzip's header.
  return [200, ask.has('tampered') ? Buffer.from(archive).fill(1, 4, 8) : archive];
}

function serveRepository(site, ask, file) {
  const charts = site.packages.filter((one) => one.file);
  const chart = charts.find((one) => one.file === file);
  if (chart) return serveArchive(site, ask, chart);
  if (file in site.files) return [200, site.files[file]];
  if (file !== 'index.yaml') return [404];
  const base = ask.has('absolute') ? `${site.other}/store/` : '';
  const entries = {};
  for (const { name, version, archive, file } of charts) {
    (entries[name] ??= []).push({
      apiVersion: 'v2',
      digest: digestOf(archive).slice(7),
      name,
      urls: [base + file],
      version,
    });
  }
  return [200, dump({ apiVersion: 'v1', entries }, { noArrayIndent: true, lineWidth: -1 })];
}

function issueToken(site, ask) {
  const form = ask.method === 'POST' ? new URLSearchParams(ask.body.toString()) : ask.query;
  const isKnown = isSignedIn(ask) || form.get('refresh_token') === LOGIN.password;
  if (ask.headers.authorization && !isKnown) return [401];
  const token = `dummy-token-${site.tokens.size}`;
  site.tokens.set(`Bearer ${token}`, { isKnown, scope: form.get('scope') });
  return json(ask.method === 'POST' ? { access_token: token } : { token });
}

function serveRegistry(site, ask, rest) {
  const [, name, kind, reference] = /^(.+)\/(tags|manifests|blobs)\/([\w.:-]+)$/.exec(rest) ?? [];
  const repository = `${ask.traits.join('-')}/${name}`;
  const [scope, token] = [`repository:${repository}:pull`, site.tokens.get(ask.headers.authorization)];
  const isGranted = token?.scope === scope && (token.isKnown || !ask.has('private'));
  if ((ask.has('private') || ask.has('token')) && !ask.has('basic') && !isGranted) {
    const realm = ask.has('realm') ? site.other : `${site.scheme}://${ask.headers.host}`;
    return [401, '', { 'www-authenticate': `Bearer realm="${realm}/token",service="test",scope="${scope}"` }];
  }
  const versions = site.packages.filter((one) => one.name === name);
  if (kind === 'tags' && versions.length > 0) {
    const left = versions.map(({ tag }) => tag).filter((tag) => tag > (ask.query.get('last') ?? ''));
    const tags = left.sort().slice(0, ask.has('paged') ? 2 : undefined);
    const link = `</v2/${repository}/tags/list?last=${tags.at(-1)}>; rel="next"`;
    return json({ tags }, tags.length < left.length ? { link } : {});
  }
  if (kind === 'manifests' && ask.headers.accept?.includes(MANIFEST)) {
    const { manifest } = versions.findLast((one) => [one.tag, digestOf(one.manifest)].includes(reference)) ?? {};
    if (manifest) return [200, manifest, { 'content-type': MANIFEST, 'docker-content-digest': digestOf(manifest) }];
  }
  const owner = kind === 'blobs' && versions.find(({ archive }) => digestOf(archive) === reference);
  return owner ? serveArchive(site, ask, owner) : [404];
}

function serveGit(site, ask, rest) {
  if (ask.has('redirect')) return redirect(site, ask);
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: site.folder,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: ask.headers['git-protocol'],
    REQUEST_METHOD: ask.method,
    PATH_INFO: `/${rest}`,
    QUERY_STRING: String(ask.query),
    CONTENT_TYPE: ask.headers['content-type'],
    HTTP_CONTENT_ENCODING: ask.headers['content-encoding'],
  };
  const output = spawnSync('git', ['http-backend'], { input: ask.body, env, maxBuffer: 1 << 28 }).stdout;
  const end = output.indexOf('\r\n\r\n');
  const lines = output.toString('utf8', 0, end).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return [parseInt(Status), output.subarray(end + 4), headers];
}
