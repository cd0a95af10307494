import { spend } from '../go/budget';
import { Dict, isScalar, List, type ScalarGoValue, type Value } from '../go/value';
import type { ValueSource } from '../trace/source';

/** Recognises one list or mapping of the values by its scalars and keys, which every copy of it shares. */
export class CollectionContents {
  private readonly members = new Set<ScalarGoValue | string>();
  private readonly derived = new WeakMap<ValueSource, boolean>();

  constructor(collection: Value) {
    for (const scalar of scalarsIn(collection)) this.members.add(identityOf(scalar));
  }

  /** Whether a value is the collection, a part of it, or a collection that took some of it in. A parent is not. */
  isPart(value: Value): boolean {
    return someAtTop(value, (scalar) => this.members.has(identityOf(scalar)));
  }

  /** As `isPart`, and also true for what was printed, computed or parsed from a part. */
  isMadeFromPart(value: Value): boolean {
    return someAtTop(value, (scalar) => this.isDerived(scalar));
  }

  private isDerived(scalar: ScalarGoValue): boolean {
    const { source } = scalar;
    if (this.members.has(identityOf(scalar))) return true;
    if (!source) return false;
    let result = this.derived.get(source);
    if (result === undefined) {
      result = inputsOf(source).some((input) => scalarsIn(input).some((inner) => this.isDerived(inner)));
      this.derived.set(source, result);
    }
    return result;
  }
}

/** A YAML alias makes a second value from the same text, so a value from a file is known by its place. */
function identityOf(scalar: ScalarGoValue): ScalarGoValue | string {
  const { source } = scalar;
  const file = source?.kind === 'parsed' && source.base.source?.kind === 'file' && source.base.source.file;
  return file ? `${source.start} ${file}` : scalar;
}

/** Tests a scalar, the items of a list, or the keys of a mapping. */
function someAtTop(value: Value, test: (scalar: ScalarGoValue) => boolean): boolean {
  if (value instanceof List) return value.items.some((item) => someAtTop(item, test));
  if (value instanceof Dict) return [...value.entries.values()].some(({ key }) => test(key));
  return isScalar(value) && test(value);
}

function scalarsIn(value: Value): ScalarGoValue[] {
  spend(1 / 4);
  if (value instanceof List) return value.items.flatMap(scalarsIn);
  if (value instanceof Dict) return [...value.entries.values()].flatMap((each) => [each.key, ...scalarsIn(each.value)]);
  return isScalar(value) ? [value] : [];
}

export function inputsOf(source: ValueSource): readonly Value[] {
  if (source.kind === 'joined') return source.parts.map(({ text }) => text);
  if (source.kind === 'computed') return source.inputs;
  return 'base' in source ? [source.base] : [];
}
