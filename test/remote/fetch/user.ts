import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'pathe';
import { expect, onTestFinished, vi } from 'vitest';
import { createHost } from '../../../server/src/host/host';
import { findFetched } from '../../../server/src/remote/cache';
import { createFetcher } from '../../../server/src/remote/fetch/fetcher';
import { readNetworkPolicy } from '../../../server/src/remote/fetch/policy';
import { makeFolder } from '../../support/folder';

const OWN_SETTINGS = /^(HELM_|DOCKER_|XDG_|GIT_|MERGELINT_)|_proxy$/i;

/** Somebody with these files in their home folder, and an empty cache. `network` replaces parts of the real one. */
export function user({ home: files = {}, environment = {}, network = () => ({}), ...words } = {}) {
  const home = makeFolder(files);
  for (const name of Object.keys(process.env)) if (OWN_SETTINGS.test(name)) vi.stubEnv(name, undefined);
  const folders = { HOME: home, XDG_CONFIG_HOME: join(home, '.config'), XDG_CACHE_HOME: join(home, '.cache') };
  for (const [name, value] of Object.entries({ ...folders, GIT_CONFIG_NOSYSTEM: '1', ...environment })) {
    vi.stubEnv(name, value);
  }
  onTestFinished(() => void vi.unstubAllEnvs());
  const real = createHost();
  const openNetwork = () => real.openNetwork().then((opened) => ({ ...opened, ...network(opened) }));
  const host = { ...real, openNetwork };
  const policy = readNetworkPolicy({ allowHosts: [], onlyAllowedHosts: false, mirrors: [], ...words }, {});
  const startRun = (signal = new AbortController().signal) => createFetcher(host, policy, signal);
  const find = (source) => findFetched(host.disk, host.cacheFolder, source);
  return {
    home,
    cache: host.cacheFolder,
    startRun,
    /** In a run of its own. */
    fetch: (source) => startRun().fetch(source),
    find,
    list: (source) => readdirSync(find(source).path, { recursive: true }).sort(),
    read: (source, file = '') => readFileSync(join(find(source).path, file), 'utf8'),
  };
}

export const revision = (url, kind, value = '') => ({ kind: 'git', url, reference: { kind, value } });
export const artifact = (url, kind, value, more = {}) => ({ kind: 'oci', url, reference: { kind, value }, ...more });
export const failure = (pattern) => ({ failure: expect.stringMatching(pattern) });
