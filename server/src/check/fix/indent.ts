import type { FileEdit } from '../../base/span';
import { textOf, type Context } from '../../deployment/context';
import type { ProposedFix } from './edits';

const INDENTATION_STEP = 2;

/** Where an action prints fields beside the key that they belong under, they are moved by raising its `nindent`. */
export function raiseIndent(context: Context, { finding, evidence, fix }: ProposedFix): FileEdit | undefined {
  const move = fix.intents.find((intent) => intent.do === 'copy-pairs');
  const [pair] = move?.under !== undefined && move.from === move.mapping ? move.pairs : [];
  const action = pair && evidence.resource.source.originOf(pair.key).via;
  if (action?.file !== finding.at.file) return undefined;
  const text = textOf(context, action.file);
  const [, before = '', width] =
    /^(.*\bn?indent\s+)(\d+)/s.exec(text.slice(action.start, text.indexOf('}}', action.start))) ?? [];
  if (width === undefined) return undefined;
  const start = action.start + before.length;
  return { file: action.file, start, end: start + width.length, text: String(Number(width) + INDENTATION_STEP) };
}
