import type { AddressScope } from '../../base/network';
import { UsageError } from '../../base/problem';
import { asCode, quoted } from '../../base/quote';
import type { RemoteSource } from '../source';

/** Whom `fetch` may contact. It comes from the user, and never from the repository. */
export interface NetworkPolicy {
  readonly allowedHosts: readonly AllowedHost[];
  readonly onlyAllowedHosts: boolean;
  /** The longest `from` first. */
  readonly mirrors: readonly Mirror[];
}

interface AllowedHost {
  /** As `URL` spells it. */
  readonly name: string;
  /** Undefined for any. */
  readonly port?: number;
}

interface Mirror {
  readonly from: string;
  readonly to: string;
}

interface PolicyWords {
  readonly allowHosts: readonly string[];
  readonly onlyAllowedHosts: boolean;
  readonly mirrors: readonly string[];
}

/** Throws `UsageError`. */
export function readNetworkPolicy(
  words: PolicyWords,
  environment: Readonly<Record<string, string | undefined>>,
): NetworkPolicy {
  const listIn = (name: string): string[] => environment[name]?.match(/[^\s,]+/g) ?? [];
  const mirrors = [...words.mirrors, ...listIn('MERGELINT_MIRRORS')].map(parseMirror);
  const named = [...words.allowHosts, ...listIn('MERGELINT_ALLOW_HOSTS')].map(parseAllowedHost);
  const mirrorHosts = mirrors.flatMap(({ to }) => toWebUrl(to) ?? []);
  return {
    allowedHosts: [...named, ...mirrorHosts.map((url) => ({ name: url.hostname, port: portOf(url) }))],
    onlyAllowedHosts: parseSwitch(environment.MERGELINT_ONLY_ALLOWED_HOSTS ?? '') || words.onlyAllowedHosts,
    mirrors: mirrors.toSorted((a, b) => b.from.length - a.from.length),
  };
}

/** The host that is asked first. It may send the client on to others. */
export function hostToContact(policy: NetworkPolicy, source: RemoteSource): string {
  const url = withoutLogin(applyMirrors(policy, source.url));
  return toWebUrl(url)?.host ?? /^(?:[\w+.-]+:\/\/)?([\w.-]*)/.exec(url)?.[1] ?? '';
}

/** A login in the URL is meant for its own host, so a mirror does not get it. */
export function applyMirrors({ mirrors }: NetworkPolicy, url: string): string {
  const plain = withoutLogin(url);
  const mirror = mirrors.find(
    ({ from }) => plain.startsWith(from) && (from.endsWith(':') || /^([/?#]|$)/.test(plain.slice(from.length))),
  );
  return mirror ? mirror.to + plain.slice(mirror.from.length).replace(/^(?![?#]|$)\/*/, '/') : url;
}

/** Why a URL may not be contacted; undefined if it may. Without `scope`, what is known before its host is looked up. */
export function findRefusal(policy: NetworkPolicy, url: URL, scope?: AddressScope): string | undefined {
  const [host, isPlain] = [quoted(url.host), url.protocol === 'http:'];
  const allow = `If you trust it, add ${asCode(`--allow-host ${url.host}`)}.`;
  const notEncrypted = `${host} is named with plain HTTP, which is only for a loopback host that \`--allow-host\` names.`;
  const useTls = `${notEncrypted} Use \`https://\`, in the file or with \`--mirror\`.`;
  if (isAllowedHost(policy, url)) return isPlain && scope && scope !== 'loopback' ? useTls : undefined;
  if (policy.onlyAllowedHosts) return `${host} is not among the allowed hosts. ${allow}`;
  if (scope === 'loopback') return `${host} is a loopback address. ${allow}`;
  if (scope && isPlain) return useTls;
  return scope === 'private' ? `${host} is not a public address. ${allow}` : undefined;
}

export function isAllowedHost({ allowedHosts }: NetworkPolicy, url: URL): boolean {
  return allowedHosts.some(({ name, port = portOf(url) }) => name === url.hostname && port === portOf(url));
}

/** Undefined unless it is an `http`, `https` or `oci` URL. The last is read as `https`. */
export function toWebUrl(text: string, base?: URL): URL | undefined {
  const spelled = text.replace(/^oci:\/\//i, 'https://');
  const url = URL.canParse(spelled, base?.href) ? new URL(spelled, base) : undefined;
  return url && ['http:', 'https:'].includes(url.protocol) ? url : undefined;
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'http:' ? 80 : 443));
}

/** Also of git's short form, `git@host:path`. */
function withoutLogin(url: string): string {
  return url.replace(/^([\w+.-]+:\/\/)?[^/]*@/, '$1');
}

function parseAllowedHost(word: string): AllowedHost {
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(word);
  const [, name, port] = /^(\[[^\]]+\]|[^\s/\\@:?#*]+)(?::(\d+))?$/.exec(isBareIpv6 ? `[${word}]` : word) ?? [];
  const url = name && toWebUrl(`https://${name}:${port ?? ''}`);
  if (url) return { name: url.hostname, port: port ? Number(port) : undefined };
  const shown = quoted(withoutLogin(word).replace(/\?.*/s, ''));
  throw new UsageError(`The allowed host ${shown} is not HOST or HOST:PORT, such as \`charts.example.com:8443\`.`);
}

function parseMirror(word: string): Mirror {
  const [, from, to = ''] = /^([^=]*:[^=]*)=((?:https?|oci):\/\/[^?#]+)$/.exec(word) ?? [];
  if (from && toWebUrl(to)) return { from: withoutLogin(from).replace(/\/+$/, ''), to: to.replace(/\/+$/, '') };
  // The word may hold a password.
  throw new UsageError(
    'A mirror is not FROM=TO with two URLs, such as `https://charts.example.com=https://mirror.example.com/charts`.',
  );
}

function parseSwitch(word: string): boolean {
  if (/^(1|true|yes|on)$/i.test(word)) return true;
  if (/^(0|false|no|off|)$/i.test(word)) return false;
  throw new UsageError('MERGELINT_ONLY_ALLOWED_HOSTS must be `true` or `false`.');
}
