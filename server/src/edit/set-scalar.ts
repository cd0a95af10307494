import type { YamlDocument } from '../syntax/yaml/parse';
import { nodesAround, type Scalar } from '../syntax/yaml/tree';
import type { TextEdit } from '../base/span';
import { InexactEdit } from './change';
import { lineEnd, skipSpacesBack } from './layout';
import { insideQuotes } from './new-entries';
import { joinPieces } from './pieces';
import { quotesOf, scalarText, detectStyle } from './style';

/** Replaces a scalar, in the quotes that it has. The placeholder is the new value. */
export function scalarEdit(document: YamlDocument, scalar: Scalar, value: string | number | boolean): TextEdit {
  const { text, root } = document;
  const { start, end, properties } = scalar;
  const hasTag = properties !== undefined && text.slice(properties.start, properties.end).includes('!');
  if (
    hasTag &&
    (typeof value !== typeof scalar.value || /!!binary/.test(text.slice(properties.start, properties.end)))
  ) {
    throw new InexactEdit();
  }
  const parent = root && nodesAround(root, start).findLast((node) => node.kind !== 'scalar');
  const style = parent && detectStyle(document, parent);
  const hadString = typeof scalar.value === 'string' && !scalar.aliasOf;
  const quotes = hadString ? quotesOf(scalar) : (style?.strings ?? 'plain');
  const written = scalarText(value, quotes, style ?? { isFlow: false });
  const piece = { text: written, placeholder: insideQuotes(written, 0) };
  if (start === end)
    return { start, end, ...joinPieces(leadOfEmpty(text, scalar), piece, text[end] === '#' ? ' ' : '') };
  const header = scalar.style === 'block' && !scalar.aliasOf ? text.slice(start, lineEnd(text, start)) : '';
  return { start, end, ...joinPieces(piece, /[ \t]+#.*/.exec(header)?.[0] ?? '') };
}

/** What an absent value lacks before it: nothing in `name: `, a space in `name:`, and a colon too in `{name}`. */
function leadOfEmpty(text: string, { start, properties }: Scalar): string {
  const before = skipSpacesBack(text, start);
  if (!properties && !/[:-]/.test(text.charAt(before - 1))) return ': ';
  return before === start ? ' ' : '';
}
