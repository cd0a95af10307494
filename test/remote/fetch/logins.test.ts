import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import { join } from 'pathe';
import { expect, test } from 'vitest';
import { chartInRepository, ociChart } from '../../../server/src/remote/source';
import { makeFolder } from '../../support/folder';
import { BASIC, chartFiles, LOGIN, serveSources } from '../../support/sources';
import { failure, user } from './user';

const charts = [chartFiles('shop', '1.0.0')];
const allowHosts = ['127.0.0.1'];
const [HELM, DOCKER] = ['.config/helm/registry/config.json', '.docker/config.json'];
const repositories = (...entries) => ({ '.config/helm/repositories.yaml': JSON.stringify({ repositories: entries }) });
const loginsSentOn = ({ requests }) => requests.filter((line) => /^other .* (basic|bearer)$/.test(line));

test.each(['private-redirect', 'private-absolute'])("Helm's login for %s goes to no other port", async (traits) => {
  const sources = await serveSources({ charts });
  const url = `http://${sources.host}/${traits}`;
  const home = repositories(
    { url: `${url}/`, ...LOGIN, pass_credentials_all: true },
    { url: `http://${sources.host}`, username: 'other' },
  );
  expect(await user({ allowHosts, home }).fetch(chartInRepository(url, 'shop'))).toMatchObject({ isNew: true });
  expect(loginsSentOn(sources)).toEqual([]);
});

test("a repository's login is not for its neighbours", async () => {
  const { host, otherHost, requests } = await serveSources({ charts });
  const { fetch } = user({ allowHosts, home: repositories({ url: `http://${host}/private`, ...LOGIN }) });
  for (const url of [`${host}/private-paged`, `${host}/private/../private-paged`, `${otherHost}/private`]) {
    expect(await fetch(chartInRepository(`http://${url}`, 'shop'))).toEqual(failure(/401 .*helm repo add/));
  }
  expect(requests.filter((line) => !line.endsWith('none'))).toEqual([]);
});

test.each(['http', 'oci'])('a login in an %s URL is used, and never printed', async (scheme) => {
  const { host } = await serveSources({ charts });
  const { fetch } = user({ allowHosts });
  const refused = await fetch(chartInRepository(`${scheme}://reader:stale@${host}/private`, 'shop'));
  expect(refused).toEqual(failure(/401/));
  expect(refused.failure).not.toMatch(/reader|stale/);
  const source = chartInRepository(`${scheme}://reader:dummy%2Dpassword@${host}/private`, 'shop');
  expect(await fetch(source)).toMatchObject({ isNew: true });
});

test.each([
  [
    'private-redirect',
    (host) => ({
      [HELM]: { auths: { [host]: { auth: BASIC } } },
      [DOCKER]: { auths: { [host]: { auth: btoa('a:b') } } },
    }),
  ],
  [
    'private-basic-redirect',
    (host) => ({ [HELM]: 'damaged', [DOCKER]: { auths: { [`https://${host}/v1/`]: LOGIN } } }),
  ],
  ['private', (host) => ({ [DOCKER]: { auths: { [host]: { identitytoken: LOGIN.password } } } })],
  ['private', (host) => ({ [DOCKER]: { credsStore: 'test', auths: { [host]: {} } } })],
  [
    'private',
    (host) => ({
      [HELM]: { credsStore: 'absent' },
      [DOCKER]: { credsStore: 'absent', credHelpers: { [host]: 'test' } },
    }),
  ],
])('a %s registry takes the login of the files: %#', async (traits, configure) => {
  const sources = await serveSources({ charts });
  const answer = JSON.stringify({ Username: LOGIN.username, Secret: LOGIN.password });
  const programs = makeFolder({
    'docker-credential-test': `#!/bin/sh\n[ "$1 $(cat)" = 'get ${sources.host}' ] && echo '${answer}'\n`,
  });
  chmodSync(join(programs, 'docker-credential-test'), 0o755);
  const home = Object.fromEntries(
    Object.entries(configure(sources.host)).map(([file, data]) => [file, JSON.stringify(data)]),
  );
  const { fetch } = user({ allowHosts, home, environment: { PATH: programs + delimiter + process.env.PATH } });
  expect(await fetch(ociChart(`oci://${sources.host}/${traits}/shop`))).toMatchObject({ isNew: true });
  expect(loginsSentOn(sources)).toEqual([]);
});

test("a registry's login goes to the realm that it names, but not to a host that it redirects to", async () => {
  const intercept = ({ url }, out) =>
    url.startsWith('/v2/moved/') &&
    out.writeHead(307, { location: `http://${sources.otherHost}${url.replace('moved', 'private')}` }).end();
  const sources = await serveSources({ charts, intercept });
  const { fetch } = user({
    allowHosts,
    home: { [DOCKER]: JSON.stringify({ auths: { [sources.host]: { auth: BASIC } } }) },
  });
  expect(await fetch(ociChart(`oci://${sources.host}/moved/shop`))).toEqual(failure(`login ${sources.otherHost}`));
  expect(sources.requests.filter((line) => line.endsWith('basic'))).toEqual([]);
  expect(await fetch(ociChart(`oci://${sources.host}/private-realm/shop`))).toMatchObject({ isNew: true });
});

test('Docker Hub is served by another host, and its login is kept under a third', async () => {
  const sent = [];
  const network = () => ({
    findRoute: async () => ({ scope: 'public', addresses: [] }),
    send: async ({ url, headers }) => sent.push([url.href, headers.authorization]) && { status: 401, headers: {} },
  });
  const home = { [DOCKER]: JSON.stringify({ auths: { 'https://index.docker.io/v1/': { auth: BASIC } } }) };
  await user({ home, network }).fetch(ociChart('oci://docker.io/shop', '1.0.0'));
  expect(sent.at(-1)).toEqual(['https://registry-1.docker.io/v2/library/shop/manifests/1.0.0', `Basic ${BASIC}`]);
});
