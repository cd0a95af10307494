import { lookup } from 'node:dns/promises';
import type { Route } from '../../base/network';
import { bareHost, classifyAddresses, classifyName, isInRange } from './addresses';

type Environment = Readonly<Record<string, string | undefined>>;

export async function findRoute(url: URL, environment: Environment): Promise<Route> {
  const proxy = findProxy(url, environment);
  try {
    const addresses = (await lookup(bareHost(url), { all: true })).map(({ address }) => address);
    return { scope: classifyAddresses(addresses), addresses, proxy };
  } catch (error) {
    // Behind a proxy, public names often cannot be looked up at all.
    if (proxy) return { scope: classifyName(url.hostname), addresses: [], proxy };
    throw error;
  }
}

/** Plain HTTP never leaves the machine, so it takes no proxy. As for Helm, a name in `NO_PROXY` covers those below it. */
export function findProxy(url: URL, environment: Environment): string | undefined {
  const proxy = environment.HTTPS_PROXY || environment.https_proxy;
  const exceptions = (environment.NO_PROXY || environment.no_proxy || '').toLowerCase().split(/[\s,]+/);
  if (!proxy || url.protocol !== 'https:' || exceptions.some((exception) => covers(exception, url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, url: URL): boolean {
  const domain = exception.replace(/^\*?\./, '');
  const spellings = [bareHost(url), url.hostname, `${url.hostname}:${url.port || 443}`];
  return (
    exception === '*' ||
    isInRange(bareHost(url), exception) ||
    (domain !== '' && spellings.some((host) => host === domain || host.endsWith(`.${domain}`)))
  );
}
