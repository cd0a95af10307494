import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../../server/src/base/problem';
import { classifyAddresses, classifyName } from '../../../server/src/host/network/addresses';
import { findProxy } from '../../../server/src/host/network/route';
import { applyMirrors, findRefusal, hostToContact, readNetworkPolicy } from '../../../server/src/remote/fetch/policy';
import { chartInRepository, isPinned, ociChart } from '../../../server/src/remote/source';
import { artifact, revision } from './user';

// Nothing here opens a connection or looks a name up.

const policy = (words = {}, environment = {}) =>
  readNetworkPolicy({ allowHosts: [], onlyAllowedHosts: false, mirrors: [], ...words }, environment);
const words = (text) => text.trim().split(/\s+/);

describe('addresses', () => {
  test.each([
    ['public', '1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101'],
    ['loopback', '127.0.0.1 127.255.0.3 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1'],
    [
      'private',
      `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 169.254.169.254 172.16.0.1 192.0.0.1 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1
       240.0.0.1 255.255.255.255 :: ::7f00:1 ::ffff:10.0.0.1 ::ffff:0:a00:1 64:ff9b::7f00:1 64:ff9b::a9fe:a9fe 64:ff9b:1::1
       100::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1`,
    ],
  ])('%s', (scope, addresses) => {
    expect(words(addresses).filter((address) => classifyAddresses([address]) !== scope)).toEqual([]);
  });

  test('one private address makes a name private', () => {
    expect(classifyAddresses(['1.1.1.1', '10.0.0.1'])).toBe('private');
    expect(classifyAddresses(['127.0.0.1', '1.1.1.1'])).toBe('private');
    expect(classifyAddresses(['127.0.0.1', '::1'])).toBe('loopback');
    expect(classifyAddresses([])).toBe('private');
  });

  test('an IPv4 address inside an IPv6 one is public only if it is so by itself', () => {
    fc.assert(
      fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), (address, prefix) => {
        expect(classifyAddresses([prefix + address]) === 'public').toBe(classifyAddresses([address]) === 'public');
      }),
    );
  });

  test('a name that only the proxy can look up is judged by its form', () => {
    expect(words('intranet intranet. a.internal a.svc.cluster.local a.localhost.').map(classifyName)).not.toContain(
      'public',
    );
    expect(classifyName('charts.example.com')).toBe('public');
  });
});

test.each([
  [{}, 'https://a.example', 'public', undefined],
  [{}, 'http://a.example', 'public', /plain HTTP/],
  [{}, 'https://a.example', 'private', /not a public address.*--allow-host a.example/],
  [{}, 'http://localhost:81', 'loopback', /loopback.*--allow-host localhost:81/],
  [{ allowHosts: ['A.example'] }, 'https://a.example:8443', 'private', undefined],
  [{ allowHosts: ['a.example'] }, 'http://a.example', 'private', /plain HTTP/],
  [{ allowHosts: ['a.example'] }, 'https://b.a.example', 'private', /not a public/],
  [{ allowHosts: ['a.example:443'] }, 'https://a.example', 'private', undefined],
  [{ allowHosts: ['a.example:443'] }, 'https://a.example:8443', 'private', /not a public/],
  [{ allowHosts: ['::1'] }, 'http://[0::1]:81', 'loopback', undefined],
  [{ allowHosts: ['[::1]:81'] }, 'http://[::1]:82', 'loopback', /loopback/],
  [{ onlyAllowedHosts: true }, 'https://a.example', undefined, /not among the allowed/],
  [{ onlyAllowedHosts: true, mirrors: ['oci://x=oci://a.example/m'] }, 'https://a.example', 'private', undefined],
  [{ mirrors: ['oci://x=oci://a.example/m'] }, 'https://a.example:22', 'private', /not a public/],
])('%j and %s, which is %s: %s', (given, url, scope, reason) => {
  expect(findRefusal(policy(given), new URL(url), scope)).toEqual(reason && expect.stringMatching(reason));
});

test.each([
  ['https://a.example/stable', 'https://m.example/s'],
  ['https://a.example/stable/', 'https://m.example/s/'],
  ['https://me:dummy@a.example/stable/x?y=1', 'https://m.example/s/x?y=1'],
  ['https://a.example/stable-old', 'https://m.example/stable-old'],
  ['https://a.example.org/stable', 'https://a.example.org/stable'],
  ['https://a.example:8443/stable', 'https://a.example:8443/stable'],
  ['git@g.example:team/app.git', 'https://g.example/team/app.git'],
  ['git@g.example:.other.example/app', 'https://g.example/.other.example/app'],
])('mirrors make %s into %s', (url, mirrored) => {
  const mirrors = words(`https://a.example=https://m.example/ https://a.example/stable/=https://m.example/s
    git@g.example:=https://g.example`);
  expect(applyMirrors(policy({ mirrors }), url)).toBe(mirrored);
});

test('the host to contact is that of the mirror, and never holds a login', () => {
  const mirrored = policy({ mirrors: ['oci://a.example=oci://me:dummy@m.example:5000'] });
  const urls = words('oci://a.example/x https://me:1#2@b.example/x git@c.example:x ssh://git@d.example/x');
  expect(urls.map((url) => hostToContact(mirrored, { kind: 'file', url }))).toEqual(
    words('m.example:5000 b.example c.example d.example'),
  );
});

test('the environment adds to the flags', () => {
  const environment = {
    MERGELINT_ALLOW_HOSTS: 'b.example, c.example\nd.example:1',
    MERGELINT_ONLY_ALLOWED_HOSTS: 'true',
    MERGELINT_MIRRORS: ' oci://x=oci://e.example ',
  };
  const { allowedHosts, onlyAllowedHosts } = policy({ allowHosts: ['a.example'] }, environment);
  expect([allowedHosts.map(({ name }) => name[0]).join(''), onlyAllowedHosts]).toEqual(['abcde', true]);
  expect(policy({ onlyAllowedHosts: true }, { MERGELINT_ONLY_ALLOWED_HOSTS: '0' }).onlyAllowedHosts).toBe(true);
  expect(() => policy({}, { MERGELINT_ONLY_ALLOWED_HOSTS: 'treu' })).toThrow(UsageError);
});

test.each([
  ...['', 'https://a.example', '*.example', 'a.example:99999', 'me:dummy@a.example'].map((host) => ({
    allowHosts: [host],
  })),
  ...['https://me:dummy@a.example', 'a=b', '=https://a.example', 'oci://a=file:///b'].map((pair) => ({
    mirrors: [pair],
  })),
])('%j is a usage error', (given) => {
  expect(() => policy(given)).toThrow(UsageError);
  expect(() => policy(given)).not.toThrow(/dummy/);
});

test.each([
  ['https://a.example', '', true],
  ['http://127.0.0.1', '', false],
  ['https://a.example', '*', false],
  ['https://b.a.example', 'x, A.example', false],
  ['https://b.a.example', '.a.example', false],
  ['https://ba.example', 'a.example', true],
  ['https://a.example', 'a.example:443', false],
  ['https://a.example', 'a.example:8443', true],
  ['https://10.1.2.3', '::/0,10.0.0.0/8', false],
  ['https://[::1]:8443', '::1', false],
])('%s with NO_PROXY=%s takes the proxy: %s', (url, NO_PROXY, isProxied) => {
  const proxy = findProxy(new URL(url), { https_proxy: 'proxy.example:3128', NO_PROXY });
  expect(proxy).toBe(isProxied ? 'http://proxy.example:3128' : undefined);
});

test('what is pinned', () => {
  const [web, oci, commit] = ['https://a.example', 'oci://a.example/x', 'a'.repeat(40)];
  const file = (path) => ({ kind: 'file', url: `${web}/${path}` });
  const pinned = [
    chartInRepository(web, 'x', 'v1.2.3'),
    ...['1.2.3+4', 'sha256:a', 'latest@sha256:a'].map((version) => ociChart(oci, version)),
    ...[
      ['commit', commit],
      ['tag', 'stable'],
      ['name', 'refs/tags/x'],
      ['any', commit],
      ['any', 'v1.2.3'],
    ].map((pair) => revision(web, ...pair)),
    ...['v1.2.3/a.yaml', `${commit}/a.yaml`, 'x-1.2.3.tgz'].map(file),
  ];
  const moving = [
    ...['', '1.2', '^1.2.3'].map((version) => chartInRepository(web, 'x', version)),
    ...[
      ['tag', 'latest'],
      ['tag', '1.2'],
      ['range', '1.x'],
    ].map((pair) => artifact(oci, ...pair)),
    ...[
      ['branch', 'v1.2.3'],
      ['range', '1.x'],
      ['name', 'refs/heads/x'],
      ['any', 'main'],
      ['any', ''],
    ].map((pair) => revision(web, ...pair)),
    file('main/a.yaml'),
  ];
  expect([...moving, ...pinned].filter(isPinned)).toEqual(pinned);
});
