import ipaddr from 'ipaddr.js';
import type { AddressScope } from '../../base/network';

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');

/** Names that no public zone holds. */
const LOCAL_NAME = /^[^.]*\.?$|\.(localhost|local|localdomain|internal|lan|home|corp|svc|arpa)\.?$/;

/** Addresses of more than one scope are `private`. */
export function classifyAddresses(addresses: readonly string[]): AddressScope {
  const [scope = 'private', ...others] = new Set(addresses.map(classifyAddress));
  return others.length > 0 ? 'private' : scope;
}

/** For a name that only a proxy can look up. */
export function classifyName(name: string): AddressScope {
  return LOCAL_NAME.test(name) ? 'private' : 'public';
}

/** A URL's host as a socket takes it: IPv6 has no brackets there. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function isInRange(host: string, cidr: string): boolean {
  if (!ipaddr.isValid(host) || !ipaddr.isValidCIDR(cidr)) return false;
  const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}

function classifyAddress(text: string): AddressScope {
  const address = ipaddr.process(text);
  const range = address.range();
  if (range === 'loopback') return 'loopback';
  // A network that has only IPv6 reaches IPv4 hosts by such addresses.
  if (range === 'rfc6052' && isInRange(text, '64:ff9b::/96')) {
    return classifyAddress(address.toByteArray().slice(12).join('.')) === 'public' ? 'public' : 'private';
  }
  return range === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_UNICAST)) ? 'public' : 'private';
}
