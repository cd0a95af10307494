import type { SourceSpan } from '../../base/span';
import { Dict, isScalar, List, valueAt, type Value } from '../../helm/go/value';
import { pieceOfValue } from '../../helm/trace/pieces';

// Where templates fill in a tool's fields, those are read as values, not as YAML.

export function textIn(holder: Value, ...path: readonly string[]): string {
  const value = valueAt(holder, path);
  return isScalar(value) ? String(value.value) : '';
}

export function itemsIn(holder: Value, ...path: readonly string[]): readonly Value[] {
  const value = valueAt(holder, path);
  return value instanceof List ? value.items : [];
}

export function dictIn(holder: Value, ...path: readonly string[]): Dict {
  const value = valueAt(holder, path);
  return value instanceof Dict ? value : new Dict();
}

/** Where a scalar is written, or the key that holds a collection. */
export function findPlace(value: Value): SourceSpan | undefined {
  return isScalar(value) || value instanceof Dict || value instanceof List ? pieceOfValue(value)?.origin : undefined;
}
