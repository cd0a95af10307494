import { computedFrom, TextBuilder } from '../trace/source';
import { spendOnNode, STEPS_PER_YAML_NODE } from './budget';
import { toBytes } from './bytes';
import { Failure } from './failure';
import { hex } from './format';
import { Bytes, Dict, isNil, List, NIL_LIST, Numeric, Struct, Text, type ScalarGoValue, type Value } from './value';

interface JsonStyle {
  readonly indent: string;
  readonly escapesHtml: boolean;
}

/** What Go's JSON encoder writes. */
export function toJson(root: Value, { indent, escapesHtml }: JsonStyle): Text {
  const out = new TextBuilder();
  const write = (original: Value, depth: number): void => {
    spendOnNode(depth, STEPS_PER_YAML_NODE);
    const value = marshalled(original);
    if (value === null) return out.addPlain('null');
    if (!(value instanceof List || value instanceof Dict))
      return out.add(computedFrom(value, spell(value, escapesHtml)));
    let entries: readonly { key?: Value; value: Value }[];
    if (value instanceof List) entries = value.items.map((item) => ({ value: item }));
    else entries = original instanceof Struct ? [...value.entries.values()] : value.sorted();
    out.addPlain(value instanceof List ? '[' : '{');
    for (const [index, entry] of entries.entries()) {
      out.addPlain((index > 0 ? ',' : '') + (indent && `\n${indent.repeat(depth + 1)}`));
      if (entry.key) {
        write(entry.key, depth);
        out.addPlain(indent ? ': ' : ':');
      }
      write(entry.value, depth + 1);
    }
    if (entries.length > 0 && indent) out.addPlain(`\n${indent.repeat(depth)}`);
    out.addPlain(value instanceof List ? ']' : '}');
  };
  write(root, 0);
  return out.build();
}

/** The JSON type that Go gives a value. */
export function marshalled(value: Value): ScalarGoValue | List | Dict | null {
  if (isNil(value) || (value instanceof List && value.type === NIL_LIST)) return null;
  if (value instanceof Bytes) return computedFrom(value, toBytes(value.value).toString('base64'));
  if (value instanceof Numeric && !Number.isFinite(value.value)) throw new Failure('a number is not finite');
  if (!(value instanceof Struct)) return value;
  const own = value.type.methods?.get('MarshalText')?.([]);
  return own instanceof Text ? own : value.fields;
}

function spell({ value }: ScalarGoValue, escapesHtml: boolean): string {
  const special = escapesHtml ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g;
  // JavaScript writes a raw byte as the escape of its lone surrogate, and Helm as that of U+FFFD.
  const json = JSON.stringify(value).replace(/\\(?:udc[89a-f][\da-f]|\\)/g, (escape) =>
    escape === '\\\\' ? escape : '\\ufffd',
  );
  return json.replace(special, (character) => `\\u${hex(character.charCodeAt(0), 4)}`);
}
