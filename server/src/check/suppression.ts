import type { LineIndex } from '../base/lines';

const DIRECTIVE = /(?:(?:^|\s)#|\{\{-?\s*\/\*)\s*mergelint:\s*(ignore-file|ignore)[ \t]+([\w-]+(?:[ \t,]+[\w-]+)*)/;

/** A comment above a template's `if` is meant for the entry inside it. */
const OPENS_BLOCK = /^\s*\{\{-?\s*(if|else|with|range)\b[^}]*\}\}\s*$/;

interface Suppression {
  readonly codes: readonly string[];
  /** Where the comment itself stands. */
  readonly line: number;
}

interface Suppressions {
  readonly inFile: readonly Suppression[];
  /** A comment on a line of its own counts for the next line that has content. */
  readonly byLine: ReadonlyMap<number, readonly Suppression[]>;
}

const suppressionsByText = new WeakMap<LineIndex, Suppressions>();

/** The lines of the comments that silence a rule on a line. It goes by indentation, so that it also works in templates. */
export function findSuppressions(lines: LineIndex, line: number, code: string): number[] {
  const { inFile, byLine } = suppressionsByText.get(lines) ?? readSuppressions(lines);
  const onEntry = byLine.size > 0 ? linesOfEntry(lines, line).flatMap((own) => byLine.get(own) ?? []) : [];
  return [...inFile, ...onEntry].flatMap((comment) => (comment.codes.includes(code) ? comment.line : []));
}

export function isSuppressedInFile(lines: LineIndex, code: string): boolean {
  return (suppressionsByText.get(lines) ?? readSuppressions(lines)).inFile.some(({ codes }) => codes.includes(code));
}

function readSuppressions(lines: LineIndex): Suppressions {
  const inFile: Suppression[] = [];
  const byLine = new Map<number, Suppression[]>();
  let waiting: Suppression[] = [];
  const lineCount = lines.text.includes('mergelint:') ? lines.lineCount : 0;
  for (let line = 0; line < lineCount; line++) {
    const text = lines.lineText(line);
    const [, directive, codes = ''] = DIRECTIVE.exec(text) ?? [];
    if (directive) (directive === 'ignore-file' ? inFile : waiting).push({ codes: codes.split(/[\s,]+/), line });
    if (waiting.length > 0 && hasContent(text)) {
      byLine.set(line, [...waiting]);
      if (!OPENS_BLOCK.test(text)) waiting = [];
    }
  }
  suppressionsByText.set(lines, { inFile, byLine });
  return { inFile, byLine };
}

function hasContent(text: string): boolean {
  return /^(?!---\s*(#|$))\s*[^\s#]/.test(text) && !/^\s*\{\{-?\s*\/\*.*\*\/\s*-?\}\}\s*$/.test(text);
}

/** The line, and the other lines on which the list entry around it has its dash or a field of its own. */
function linesOfEntry(lines: LineIndex, line: number): number[] {
  const indentOf = (at: number): number => /^\s*/.exec(lines.lineText(at))?.[0].length ?? 0;
  const dashWidth = (at: number): number => /^\s*-(\s+|$)/.exec(lines.lineText(at))?.[0].length ?? 0;
  const isSkipped = (at: number): boolean => !hasContent(lines.lineText(at)) || /^\s*\{\{/.test(lines.lineText(at));
  const column = dashWidth(line) || indentOf(line);
  const own = [line];
  let first = line;
  while (first >= 0 && (isSkipped(first) || indentOf(first) >= column)) {
    if (--first >= 0 && indentOf(first) === column) own.push(first);
  }
  if (first < 0 || !/^\s*(-(\s|$)|(\},\s*)?\{\s*(#|$))|\[\{\s*(#|$)/.test(lines.lineText(first))) return [line];
  for (let next = line + 1; next < lines.lineCount && (isSkipped(next) || indentOf(next) >= column); next++) {
    if (indentOf(next) === column) own.push(next);
  }
  return [first, ...own];
}
