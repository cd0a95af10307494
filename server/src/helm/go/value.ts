import type { ValueSource } from '../trace/source';

/**
 * A value as a Go template sees it. `null` is a nil that is stored in a map or a list, whose fields are an error.
 * `undefined` is no value at all, whose fields are no value either.
 */
export type Value = ScalarGoValue | List | Dict | Struct | null | undefined;

export type ScalarGoValue = Text | Numeric | Bool;

export class Text {
  constructor(
    readonly value: string,
    readonly source?: ValueSource,
  ) {}
}

/** The content of a chart's file, which Go holds as `[]byte`. */
export class Bytes extends Text {}

/** What `required` gives in place of a missing value. No two are equal, as text or as numbers. */
export class StandIn extends Text {
  constructor(readonly serial: number) {
    super(`required-value-${serial}`);
  }
}

/** The text that stands for a value of any type which is not in the repository. A template can only guess at it. */
export class Unknown extends Text {
  constructor(
    value: string,
    /** What a condition takes it for. */
    readonly isSet: boolean,
    readonly onGuess: () => void,
  ) {
    super(value);
  }
}

export class Numeric {
  constructor(
    readonly value: number,
    readonly type: 'int' | 'int64' | 'float64',
    readonly source?: ValueSource,
  ) {}
}

export class Bool {
  constructor(
    readonly value: boolean,
    readonly source?: ValueSource,
  ) {}
}

export const TRUE = new Bool(true);
export const FALSE = new Bool(false);

export type Method = (args: readonly Value[]) => Value;

/** A Go type that has a name or methods of its own. */
export interface GoType {
  readonly name: string;
  readonly methods?: ReadonlyMap<string, Method>;
}

export const ANY_LIST: GoType = { name: '[]interface {}' };
/** Go's nil slice, which is empty but is written `null` in JSON and YAML. */
export const NIL_LIST: GoType = { name: '[]interface {}' };
export const STRING_LIST: GoType = { name: '[]string' };
export const ANY_DICT: GoType = { name: 'map[string]interface {}' };
export const STRING_DICT: GoType = { name: 'map[string]string' };

export class List {
  constructor(
    readonly items: readonly Value[],
    readonly type = ANY_LIST,
    readonly source?: ValueSource,
  ) {}
}

export interface DictEntry {
  readonly key: Text;
  readonly value: Value;
}

export class Dict {
  constructor(
    readonly entries = new Map<string, DictEntry>(),
    readonly type = ANY_DICT,
    readonly source?: ValueSource,
  ) {}

  get(name: string): Value {
    return this.entries.get(name)?.value;
  }

  set(key: Text, value: Value): this {
    this.entries.set(key.value, { key, value: value ?? null });
    return this;
  }

  /** In the order in which Go ranges over a map. */
  sorted(): DictEntry[] {
    return [...this.entries.values()].sort((a, b) => (a.key.value < b.key.value ? -1 : 1));
  }

  /** A copy that shares its values. */
  clone(): Dict {
    return new Dict(new Map(this.entries), this.type, this.source);
  }
}

export class Struct {
  constructor(
    readonly type: GoType,
    readonly fields: Dict,
    /** What its `String` method gives, if it has one. */
    readonly text?: string,
  ) {}
}

/** The value at a path of keys. */
export function valueAt(values: Value, path: readonly string[]): Value {
  return path.reduce((value, name) => (value instanceof Dict ? value.get(name) : undefined), values);
}

/** An entry of a map, or an item of a list. */
export function childOf(holder: Value, step: string | number): Value {
  if (holder instanceof List) return holder.items[Number(step)];
  return holder instanceof Dict ? holder.get(String(step)) : undefined;
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function isScalar(value: Value): value is ScalarGoValue {
  return value instanceof Text || value instanceof Numeric || value instanceof Bool;
}

/** Go's truth, which is also the opposite of Sprig's `empty`. */
export function isTrue(value: Value): boolean {
  if (isNil(value)) return false;
  if (value instanceof Dict) return value.entries.size > 0;
  if (value instanceof List) return value.items.length > 0;
  if (!(value instanceof Unknown)) return value instanceof Struct || Boolean(value.value);
  value.onGuess();
  return value.isSet;
}

export function typeOf(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (value instanceof Text) return value instanceof Bytes ? '[]uint8' : 'string';
  if (value instanceof Numeric) return value.type;
  return value instanceof Bool ? 'bool' : value.type.name;
}

export function kindOf(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (value instanceof Dict) return 'map';
  if (value instanceof List || value instanceof Bytes) return 'slice';
  if (value instanceof Struct) return value.type.name.startsWith('*') ? 'ptr' : 'struct';
  return typeOf(value);
}

export function int(value: number): Numeric {
  return new Numeric(value, 'int');
}

export function int64(value: number): Numeric {
  return new Numeric(value, 'int64');
}

export function float64(value: number): Numeric {
  return new Numeric(value, 'float64');
}

/** A map of values that no file wrote. */
export function dictOf(fields: Record<string, Value | string | boolean>, type = ANY_DICT): Dict {
  const dict = new Dict(new Map(), type);
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === 'string') dict.set(new Text(name), new Text(value));
    else dict.set(new Text(name), typeof value === 'boolean' ? new Bool(value) : value);
  }
  return dict;
}

export function stringList(strings: readonly string[], type = STRING_LIST): List {
  return new List(
    strings.map((string) => new Text(string)),
    type,
  );
}
