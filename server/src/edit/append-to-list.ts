import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type TextEdit } from '../base/span';
import { parseDocument } from '../syntax/yaml/parse';
import { printYaml } from '../syntax/yaml/print';
import { itemsAt, pairOf, toData, type Data, type YamlNode } from '../syntax/yaml/tree';
import { editsFor } from './apply-intent';
import { lineBreakOf, lineEnd } from './layout';
import { insertion } from './pieces';

/** Adds an entry to the list under a top-level key, which may be missing. Undefined where that would spoil the file. */
export function appendToList(text: string, name: string, entry: Data): TextEdit | undefined {
  const document = parseDocument(text);
  const { root, faults } = document;
  const list = pairOf(root, name)?.value;
  const asLines = (data: Data, indentation: string): string =>
    printYaml(data).trimEnd().replace(/^/gm, indentation).replace(/^|\n/g, lineBreakOf(text));
  let edit: TextEdit | undefined;
  if (!root) {
    const lines = asLines({ [name]: [entry] }, '') + lineBreakOf(text);
    edit = insertion(text.length, /[^\n]$/.test(text) ? lines : lines.trimStart());
  } else if (!list && root.kind === 'mapping') {
    [edit] = editsFor(document, [{ do: 'insert-pair', mapping: root, name, value: [entry] }]) ?? [];
  } else if (list?.kind === 'sequence' && list.isFlow) {
    edit = insertion(
      list.items.at(-1)?.end ?? list.start + 1,
      `${list.items.length > 0 ? ', ' : ''}${JSON.stringify(entry)}`,
    );
  } else if (list) {
    const column = list.kind === 'sequence' ? list.start - (text.lastIndexOf('\n', list.start) + 1) : 2;
    edit = insertion(lineEnd(text, list.end), asLines([entry], ' '.repeat(column)));
  }
  const after = edit && parseDocument(applyEdits(text, [edit]));
  const count = (node: YamlNode | undefined): number => itemsAt(node, name).length;
  const last = itemsAt(after?.root, name).at(-1);
  const isAdded =
    last && count(after?.root) === count(root) + 1 && isDeepStrictEqual(structuredClone(toData(last)), entry);
  return isAdded && faults.length + (after?.faults.length ?? 0) === 0 ? edit : undefined;
}
