import { diffLines } from 'diff';
import { textOf, type Context } from '../deployment/context';
import { findFormerPath, type Baseline } from './baseline';

/** The lines of a file with a comment for a rule that the baseline did not have. One that has only moved is not new. */
export function findAddedComments(context: Context, baseline: Baseline, file: string, code: string): Set<number> {
  const then = { ...context, files: baseline.files };
  const isComment = (line: string): boolean => line.includes('mergelint:') && line.includes(code);
  const countIn = (text: string): number => text.split('\n').filter(isComment).length;
  const formerPath = findFormerPath(baseline, context.files, file) ?? file;
  let removed = 0;
  for (const other of baseline.former.keys()) {
    const old = other === formerPath || !/\.(k?ya?ml|tpl)$/.test(other) ? 0 : countIn(textOf(then, other));
    if (old > 0) removed += Math.max(0, old - countIn(textOf(context, other)));
  }
  const added: number[] = [];
  let line = 0;
  for (const part of diffLines(textOf(then, formerPath), textOf(context, file), { ignoreWhitespace: true })) {
    if (part.removed) removed += countIn(part.value);
    if (part.added) part.value.split('\n').forEach((text, index) => isComment(text) && added.push(line + index));
    if (!part.removed) line += part.count;
  }
  return new Set(added.slice(removed));
}
