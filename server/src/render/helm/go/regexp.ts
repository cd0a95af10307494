import { LRUCache } from 'lru-cache';
import { RE2JS, RE2JSException } from 're2js';
import { spend } from './budget';
import { Failure } from './failure';

const compiled = new LRUCache<string, RE2JS>({ max: 500 });

/** A regular expression in Go's syntax. Matching takes linear time, whatever the pattern. */
export function goRegexp(pattern: string): RE2JS {
  let regexp = compiled.get(pattern);
  if (regexp) return regexp;
  try {
    regexp = RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof RE2JSException ? new Failure('a regular expression is not valid') : error;
  }
  spend(regexp.programSize() * 10);
  compiled.set(pattern, regexp);
  return regexp;
}

/** A test for whole paths. `**` crosses folders, wherever it stands. A broken pattern matches nothing. */
export function globMatcher(glob: string): (path: string) => boolean {
  let openBraces = 0;
  const pattern = glob.replace(/\*\*|\[[^\]]+\]|\\?[^]/gu, (token) => {
    if (token === '**') return '.*';
    if (token === '*' || token === '?') return token === '*' ? '[^/]*' : '[^/]';
    if (token.length > 2 && token.startsWith('[')) return token.replace(/^\[!/, '[^');
    if (token === '{') openBraces++;
    if (openBraces === 0 || !'{,}'.includes(token)) return RE2JS.quote(token.replace(/^\\(?=.)/, ''));
    if (token === '}') openBraces--;
    return token === '{' ? '(?:' : token === ',' ? '|' : ')';
  });
  try {
    const regexp = goRegexp(pattern);
    return (path) => regexp.testExact(path);
  } catch (error) {
    if (error instanceof Failure && error.kind === 'error') return () => false;
    throw error;
  }
}
