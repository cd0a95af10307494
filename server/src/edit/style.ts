import type { YamlDocument } from '../syntax/yaml/parse';
import { readsAsAnotherType } from '../syntax/yaml/print';
import { writtenChildren, type Data, type Scalar, type ScalarValue, type YamlNode } from '../syntax/yaml/tree';
import type { Collection } from './change';

/** How the text around a place is written. */
interface Style {
  readonly isFlow: boolean;
  readonly keys: Quotes;
  readonly strings: Quotes;
  /** What follows a key, and what parts two entries on one line: compact JSON has no spaces. */
  readonly colon: string;
  readonly comma: string;
}

type Quotes = 'plain' | 'single' | 'double';
type ScalarContext = Pick<Style, 'isFlow'>;

/** The stricter place: what may stand unquoted inside brackets may do so anywhere. */
export const IN_FLOW: ScalarContext = { isFlow: true };

/** The style of a collection's own entries, or else of the document: JSON and KYAML quote every string. */
export function detectStyle({ text, root }: YamlDocument, collection: Collection): Style {
  const top = root?.kind === 'sequence' ? root.items[0] : root;
  const isInBrackets = root !== undefined && root.kind !== 'scalar' && root.isFlow;
  const pairs = collection.kind === 'mapping' ? collection.written : [];
  const model = pairs[0] ?? (top?.kind === 'mapping' ? top.written[0] : undefined);
  // A string that needs its quotes says nothing about taste.
  const byChoice = pairs.map(({ value }) => value).filter((value) => canBePlainNode(value, collection));
  const [first] = byChoice;
  let strings: Quotes = isInBrackets ? 'double' : 'plain';
  if (first) strings = byChoice.every(({ style }) => style === first.style) ? quotesOf(first) : 'plain';
  const isCompact =
    collection.isFlow && model !== undefined && /^:\S/.test(text.slice(model.key.end, model.key.end + 2));
  const keys =
    model?.key.kind === 'scalar' && (isInBrackets || canBePlainNode(model.key, IN_FLOW))
      ? quotesOf(model.key)
      : 'plain';
  return {
    isFlow: collection.isFlow,
    keys,
    strings,
    colon: isCompact && keys !== 'plain' ? ':' : ': ',
    comma: isCompact ? ',' : ', ',
  };
}

export function quotesOf({ style }: Scalar): Quotes {
  return style === 'block' ? 'plain' : style;
}

/** A value on one line, in brackets if it is a collection. */
export function inlineText(style: Style, data: Data): string {
  if (data === null || typeof data !== 'object') return scalarText(data, style.strings, style);
  const inner = { ...style, isFlow: true };
  if (Array.isArray(data)) return `[${data.map((item) => inlineText(inner, item)).join(style.comma)}]`;
  const pairs = Object.entries(data).map(([name, value]) => keyText(inner, name) + inlineText(inner, value));
  return `{${pairs.join(style.comma)}}`;
}

/** With its colon and the space after that. */
export function keyText(style: Style, name: string): string {
  return scalarText(name, style.keys, style) + style.colon;
}

/** The lines of a pair in block style. `step` is one level of indentation. */
export function blockPairLines(style: Style, step: string, name: string, data: Data): string[] {
  const key = keyText(style, name);
  if (!isFilledCollection(data)) return [key + inlineText(style, data)];
  return [key.trimEnd(), ...blockLines(style, step, data).map((line) => step + line)];
}

function blockLines(style: Style, step: string, data: Data): string[] {
  if (!isFilledCollection(data)) return [inlineText(style, data)];
  if (!Array.isArray(data)) return Object.entries(data).flatMap((pair) => blockPairLines(style, step, ...pair));
  return data.flatMap((item) => blockLines(style, step, item).map((line, index) => (index ? '  ' : '- ') + line));
}

function isFilledCollection(data: Data): data is Exclude<Data, ScalarValue> {
  return data !== null && typeof data === 'object' && Object.keys(data).length > 0;
}

/** One level of the document's indentation, as its first nested block mapping has it. */
export function indentationStep({ text, root }: YamlDocument): string {
  const nested = root && writtenChildren(root).find((node) => node.kind === 'mapping' && !node.isFlow && !node.aliasOf);
  const columnOf = ({ start }: YamlNode): number => start - text.lastIndexOf('\n', start) - 1;
  return ' '.repeat(root && nested ? Math.max(1, columnOf(nested) - columnOf(root)) : 2);
}

export function scalarText(value: ScalarValue, quotes: Quotes, place: ScalarContext): string {
  if (typeof value !== 'string') return String(value);
  if (quotes === 'plain' && canBePlain(value, place)) return value;
  if (quotes === 'single' && !NEEDS_ESCAPE.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return JSON.stringify(value).replace(
    new RegExp(NEEDS_ESCAPE, 'gu'),
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const NEEDS_ESCAPE = /[\p{Cc}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;

function canBePlain(value: string, { isFlow }: ScalarContext): boolean {
  if (readsAsAnotherType(value) || NEEDS_ESCAPE.test(value) || (isFlow && /[,:?[\]{}]/.test(value))) return false;
  return !/^[ ,?:[\]{}#&*!|>'"%@`]|^(?:-|---|\.\.\.)(?: |$)|: | #|[: ]$/.test(value);
}

function canBePlainNode(node: YamlNode, place: ScalarContext): node is Scalar {
  return node.kind === 'scalar' && !node.aliasOf && typeof node.value === 'string' && canBePlain(node.value, place);
}
