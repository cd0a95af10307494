import { globMatcher } from '../../../helm/go/regexp';

/** A test for whole paths in which `*` crosses folders. */
export function crossingMatcher(glob: string): (path: string) => boolean {
  return globMatcher(glob.replace(/\*+/g, '**'));
}
