import { posix } from 'node:path';
import { Failure } from '../go/failure';
import { Dict, Text } from '../go/value';
import { computedFrom } from '../trace/source';
import { percentEncoded } from './builtins';
import { dict, fixed, string, text, type FunctionTable } from './signature';

const base = fixed([string], (path) => posix.basename(path) || (path ? '/' : '.'));
const dir = fixed([string], (path) => cleanPath(path.slice(0, path.lastIndexOf('/') + 1)));
const clean = fixed([string], cleanPath);
const ext = fixed([string], (path) => /\.[^./]*$/.exec(path)?.[0] ?? '');
const isAbs = fixed([string], (path) => path.startsWith('/'));

/** Paths and URLs. The `os…` functions behave as on Linux, so that a chart checks the same everywhere. */
export const addressFunctions: FunctionTable = {
  base,
  dir,
  clean,
  ext,
  isAbs,
  osBase: base,
  osDir: dir,
  osClean: clean,
  osExt: ext,
  osIsAbs: isAbs,
  urlParse: fixed([text], parseUrl),
  urlJoin: fixed([dict], joinUrl),
};

function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, '');
}

/** The generic syntax of RFC 3986. `URL` would refuse relative ones, and normalise the rest. */
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

function parseUrl(url: Text): Dict {
  const [, scheme = '', userinfo = '', host, rest = '', query = '', fragment = ''] = URL_PARTS.exec(url.value) ?? [];
  const hostname = host?.replace(/:\d*$/, '') ?? '';
  const isOpaque = scheme !== '' && host === undefined && !rest.startsWith('/');
  if (/^[^[]*:|\s/.test(hostname) || (!scheme && /^[^/]*:/.test(rest))) throw new Failure('a URL is not valid');
  const parts = {
    scheme: scheme.toLowerCase(),
    userinfo,
    host: host ?? '',
    hostname: hostname.replace(/^\[(.*)\]$/, '$1'),
    path: isOpaque ? '' : decoded(rest),
    opaque: isOpaque ? rest : '',
    query,
    fragment: decoded(fragment),
  };
  return Object.entries(parts).reduce(
    (map, [name, part]) => map.set(new Text(name), computedFrom(url, part)),
    new Dict(),
  );
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new Failure('a URL has a malformed escape');
  }
}

function joinUrl(parts: Dict): string {
  const names = ['scheme', 'userinfo', 'host', 'path', 'opaque', 'query', 'fragment'];
  const [scheme, userinfo, host, path = '', opaque, query, fragment] = names.map((name) =>
    string(parts.get(name) ?? new Text('')),
  );
  const authority = host || userinfo || (scheme && path) ? `//${userinfo && `${userinfo}@`}${host}` : '';
  const located = authority + (host && /^[^/]/.test(path) ? '/' : '') + percentEncoded(path, /[^\w.~$&+,/:;=@-]/gu);
  const suffix = (query && `?${query}`) + (fragment ? `#${percentEncoded(fragment, /[^\w.~$&+,/:;=@?!()*-]/gu)}` : '');
  return (scheme && `${scheme}:`) + (opaque || located) + suffix;
}
