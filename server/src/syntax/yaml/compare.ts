import { isDeepStrictEqual } from 'node:util';
import { toData, type YamlNode } from './tree';

/** Whether two nodes mean the same, however they are written. */
export function isSameData(a: YamlNode | undefined, b: YamlNode | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && isDeepStrictEqual(toData(a), toData(b)));
}
