import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { loadRe2 } from '../libraries';
import { spend } from './budget';
import { Failure } from './failure';

const compiled = new LRUCache<string, RE2JS>({ max: 500 });

/** A regular expression in Go's syntax. Matching takes linear time, whatever the pattern. */
export function goRegexp(pattern: string): RE2JS {
  let regexp = compiled.get(pattern);
  if (regexp) return regexp;
  const { RE2JS, RE2JSException } = loadRe2();
  try {
    regexp = RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof RE2JSException ? new Failure('a regular expression is not valid') : error;
  }
  spend(regexp.programSize() * 10);
  compiled.set(pattern, regexp);
  return regexp;
}

export function quoteMeta(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

/** A test for whole paths. `**` crosses folders, wherever it stands. A broken pattern matches nothing. */
export function globMatcher(glob: string): (path: string) => boolean {
  // Nearly every rule of a `.helmignore` is this simple, and each one is tried on every path.
  const [, prefix, star = '', suffix = ''] = /^([^*?[{\\]*)(?:(\*)([^*?[{\\]*))?$/.exec(glob) ?? [];
  if (prefix !== undefined) {
    const simple = new RegExp(`^${quoteMeta(prefix)}${star && '[^/]*'}${quoteMeta(suffix)}$`);
    return (path) => simple.test(path);
  }
  let openBraces = 0;
  const pattern = glob.replace(/\*\*|\[[^\]]+\]|\\?[^]/gu, (token) => {
    if (token === '**') return '.*';
    if (token === '*' || token === '?') return token === '*' ? '[^/]*' : '[^/]';
    if (token.length > 2 && token.startsWith('[')) return token.replace(/^\[!/, '[^');
    if (token === '{') {
      openBraces++;
      return '(?:';
    }
    if (openBraces === 0 || !',}'.includes(token)) return quoteMeta(token.replace(/^\\(?=.)/, ''));
    if (token === '}') openBraces--;
    return token === ',' ? '|' : ')';
  });
  try {
    const regexp = goRegexp(pattern);
    return (path) => regexp.testExact(path);
  } catch (error) {
    if (error instanceof Failure && error.kind === 'error') return () => false;
    throw error;
  }
}
