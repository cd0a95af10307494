import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatch } from 'diff';
import type { FileChange } from '../../workspace/fix-all';
import { printable } from '../../base/quote';
import type { Invocation } from '../invocation';
import type { Colors } from '../terminal';

/** The search for the shortest diff is quadratic in the number of changed lines. */
const MOST_CHANGED_LINES = 2000;

/** A unified diff. In a pipe it is exact, so that it can be applied. */
export function fileDiff({ terminal, pathOf }: Invocation, { file, before, after }: FileChange): string {
  const path = pathOf(file);
  const patch = { ...patchOf(before, after, 3), oldFileName: `a/${path}`, newFileName: `b/${path}` };
  const text = formatPatch(patch, FILE_HEADERS_ONLY);
  const isShown = terminal.screenWidth !== undefined || terminal.colors.isColorSupported;
  return isShown ? text.replace(/([^\n]*?)\r?\n/g, (_, line: string) => `${shown(terminal.colors, line)}\n`) : text;
}

/** All lines of two texts, each marked as removed, added or kept. */
export function markedLines(colors: Colors, before: string, after: string): string[] {
  return patchOf(before, after, Infinity).hunks.flatMap(({ lines }) => lines.map((line) => shown(colors, line)));
}

function patchOf(before: string, after: string, context: number): StructuredPatch {
  const options = { context, maxEditLength: MOST_CHANGED_LINES };
  return structuredPatch('', '', before, after, undefined, undefined, options) ?? replacingAll(before, after);
}

function replacingAll(before: string, after: string): StructuredPatch {
  const [removal, addition] = [structuredPatch('', '', before, ''), structuredPatch('', '', '', after)];
  const [removed, added] = [removal.hunks[0], addition.hunks[0]];
  const lines = [...(removed?.lines ?? []), ...(added?.lines ?? [])];
  const sizes = { oldLines: removed?.oldLines ?? 0, newLines: added?.newLines ?? 0 };
  return { ...removal, hunks: [{ oldStart: 1, newStart: 1, ...sizes, lines }] };
}

function shown(colors: Colors, line: string): string {
  const text = line.split('\t').map(printable).join('\t');
  if (/^(--- "?a\/|\+\+\+ "?b\/)/.test(line)) return colors.bold(text);
  const color = { '-': colors.red, '+': colors.green, '@': colors.cyan }[line.charAt(0)];
  return color ? color(text) : text;
}
