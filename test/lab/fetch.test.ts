import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { promisify } from 'node:util';
import { basename, join } from 'pathe';
import { expect, onTestFinished, test } from 'vitest';
import { chartInRepository, ociChart } from '../../server/src/remote/source';
import { artifact, failure, user } from '../remote/fetch/user';
import { chartFiles, packArchive } from '../support/archives';
import { makeFolder } from '../support/folder';
import { LOGIN, serveSources } from '../support/sources';

const VERSIONS = ['1.2.0+build.5', '1.9.0', '1.10.0', '1.11.0-rc.1', '2.0.0'];
const WANTED = [
  '',
  '1.9.0',
  '1.2.0+build.5',
  '1.x',
  '>=1.2, <2',
  '^1.0.0-0',
  '~1.2',
  '!=2.0.0',
  '1.9.x || 1.2.x',
  '3.x',
];
/** bcrypt of the password, which is all that the registry takes. */
const HTPASSWD = 'reader:$2b$04$abcdefghijklmnopqrstuuO8vrMX5UCeOtULTSyYLg9ZZ23ypbNmq\n';

const helm = (...args) => promisify(execFile)('helm', args);

function packCharts(versions) {
  const pack = (version) => [`shop-${version}.tgz`, packArchive(chartFiles('shop', version), 'shop/')];
  return makeFolder(Object.fromEntries(versions.map(pack)));
}

/** For each wanted version, the archive that we fetch and the one that Helm pulls. */
async function compareWithHelm({ fetch, find }, url, wanted, pullWords) {
  const [ours, helms] = [{}, {}];
  for (const version of wanted) {
    const source = chartInRepository(url, 'shop', version);
    ours[version] = 'version' in (await fetch(source)) && readFileSync(find(source).path, 'base64');
    const folder = makeFolder();
    const pulled = await helm('pull', ...pullWords, '--version', version, '--destination', folder).catch(() => false);
    helms[version] = pulled && readFileSync(join(folder, readdirSync(folder)[0]), 'base64');
  }
  expect(ours).toEqual(helms);
  expect(wanted.filter((version) => !ours[version])).toEqual(['3.x']);
}

async function startRegistry() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const host = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), 'close');
  const folder = makeFolder({
    htpasswd: HTPASSWD,
    'config.yml': JSON.stringify({
      version: '0.1',
      storage: { inmemory: {} },
      http: { addr: host },
      auth: { htpasswd: { realm: 'test', path: 'htpasswd' } },
    }),
  });
  const registry = spawn('docker-registry', ['serve', 'config.yml'], {
    cwd: folder,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void registry.kill());
  await new Promise((resolve, reject) => {
    registry.on('error', reject).on('exit', () => reject(new Error('docker-registry ended')));
    registry.stderr.on('data', (text) => String(text).includes('listening on') && resolve());
  });
  return host;
}

test("Debian's registry gives what Helm and Flux pushed, with the login that Helm stored", async () => {
  const host = await startRegistry();
  const [me, url] = [user({ allowHosts: [host] }), `oci://${host}/charts`];
  expect(await me.fetch(chartInRepository(url, 'shop'))).toEqual(failure(/401.*helm registry login/));
  await helm('registry', 'login', host, '--plain-http', '--username', LOGIN.username, '--password', LOGIN.password);
  const versions = [...VERSIONS, 'v1.12.0'];
  const folder = packCharts(versions);
  const pushed = await Promise.all(
    versions.map((version) => helm('push', join(folder, `shop-${version}.tgz`), url, '--plain-http')),
  );
  await compareWithHelm(me, url, [...WANTED, 'v1.12.0'], [`${url}/shop`, '--plain-http']);

  const [digest] = /sha256:\w+/.exec(pushed[1].stdout + pushed[1].stderr);
  expect(await me.fetch(ociChart(`${url}/shop`, digest))).toMatchObject({ version: '1.9.0' });

  const folderToPush = ['--path', makeFolder({ 'app/a.yaml': 'a: 1\n' }), '--source', 'test', '--revision', 'main'];
  const login = ['--insecure-registry', '--creds', `${LOGIN.username}:${LOGIN.password}`];
  await promisify(execFile)('flux', ['push', 'artifact', `${url}/manifests:latest`, ...folderToPush, ...login]);
  const manifests = artifact(`${url}/manifests`, 'tag', 'latest');
  await me.fetch(manifests);
  expect([me.list(manifests), me.read(manifests, 'app/a.yaml')]).toEqual([['app', 'app/a.yaml'], 'a: 1\n']);
});

test.each([
  ['YAML', [], [...WANTED, '1.2.0', '1.9', '0.5.0', 'v1.9.0']],
  ['JSON', ['--json'], ['1.x', '3.x']],
])('a repository that `helm repo index` wrote as %s gives what it gives Helm', async (_, flags, wanted) => {
  const folder = packCharts([...VERSIONS, 'v0.5.0']);
  await helm('repo', 'index', folder, ...flags);
  const intercept = ({ url, headers }, out) => {
    const file = join(folder, basename(decodeURIComponent(url)));
    return headers.authorization && existsSync(file) && out.end(readFileSync(file));
  };
  const { host } = await serveSources({ intercept });
  const [me, url] = [user({ allowHosts: [host] }), `http://${host}/private`];
  await helm('repo', 'add', 'lab', url, '--username', LOGIN.username, '--password', LOGIN.password);
  await compareWithHelm(me, url, wanted, ['lab/shop']);
});
