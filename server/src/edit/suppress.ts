import { parseDocument } from '../syntax/yaml/parse';
import { splitDocuments } from '../syntax/yaml/split';
import { nodesAround } from '../syntax/yaml/tree';
import type { TextEdit } from '../base/span';
import { indentationAt, lineBreakOf, lineEnd, lineStart, previousLineEnd } from './layout';
import { insertion } from './pieces';

const CODES = String.raw`#[ \t]*mergelint:[ \t]*ignore[ \t]+[\w-]+(?:[ \t]*,[ \t]*[\w-]+)*`;
const ON_OWN_LINE = new RegExp(String.raw`^[ \t]*${CODES}`);
const AFTER_CONTENT = new RegExp(String.raw`[ \t]${CODES}`);

/** Silences a rule on the line at an offset. Undefined where no comment can stand: in JSON, or inside a scalar. */
export function suppressionEdit(text: string, offset: number, code: string): TextEdit | undefined {
  const placed = splitDocuments(text).findLast(({ start }) => start <= offset);
  if (!placed || /^[\s[]*\{\s*"/.test(placed.text)) return undefined;
  const { root } = parseDocument(placed.text);
  const isInScalar = (at: number): boolean => {
    const inner = root && nodesAround(root, at - placed.start).at(-1);
    return inner?.kind === 'scalar' && inner.start < at - placed.start && at - placed.start < inner.end;
  };

  const start = lineStart(text, offset);
  // Above `--- {…}` the comment would belong to the document before.
  if (isInScalar(start) || text.startsWith('---', start)) return undefined;
  const above = lineStart(text, previousLineEnd(text, start));
  for (const [line, pattern] of [
    [start, AFTER_CONTENT],
    [above, ON_OWN_LINE],
  ] as const) {
    const comment = pattern.exec(text.slice(line, lineEnd(text, line)));
    if (comment && !isInScalar(line + comment.index + 1)) {
      return insertion(line + comment.index + comment[0].length, `, ${code}`);
    }
  }
  return insertion(start, `${indentationAt(text, start)}# mergelint: ignore ${code}${lineBreakOf(text)}`);
}
