import type { LRUCache } from 'lru-cache';

/** Drops what was used longest ago, until a cache holds no more than `size`. */
export function shrinkTo<Value extends object>(cache: LRUCache<string, Value>, size: number): void {
  while (cache.calculatedSize > size) cache.pop();
}
