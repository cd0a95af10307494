import { lexActions, type Action } from './lex';

const KEYWORDS = new Set(['if', 'else', 'end', 'range', 'with', 'define', 'block', 'break', 'continue']);
const [PRINTED, SILENT] = ['\uFFFE', '\uFFFF'];

/**
 * A template as YAML of the same length and lines. A line that holds only actions becomes blank. On other lines, an
 * action that prints becomes filler that can stand in any scalar, and so does one that has text on both sides.
 */
export function maskActions(text: string): string {
  let marked = '';
  for (const action of lexActions(text)) {
    const mark = printsNothing(action) ? SILENT : PRINTED;
    marked += text.slice(marked.length, action.start) + text.slice(action.start, action.end).replace(/[^\r\n]/g, mark);
  }
  return (marked + text.slice(marked.length)).replace(/[^\r\n]+/g, maskLine);
}

function printsNothing({ isComment, tokens: [first, second] }: Action): boolean {
  return isComment || KEYWORDS.has(first?.text ?? '') || second?.text === ':=' || second?.text === '=';
}

function maskLine(line: string): string {
  const blanked = line.replace(/[\uFFFE\uFFFF]/g, ' ');
  if (blanked.trim() === '') return blanked;
  return line.replaceAll(PRINTED, 'x').replace(/\uFFFF+/g, (run: string, offset: number) => {
    const isInsideScalar = /^[^\s:]{2}$/.test((line[offset - 1] ?? '') + (line[offset + run.length] ?? ''));
    return (isInsideScalar ? 'x' : ' ').repeat(run.length);
  });
}
