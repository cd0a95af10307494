import type { Colors } from '../terminal';

const WIDEST = 100;

/** Lays out our own Markdown: headings, paragraphs, bullets and fenced code. */
export function markdownOnScreen(colors: Colors, screenWidth: number, markdown: string): string {
  const wrapped = (text: string, indent: string): string => {
    const width = Math.max(20, Math.min(WIDEST, screenWidth - 1) - indent.length);
    const rows = text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
    return rows.join(`\n${indent}`).replace(/`[^`]+`/g, (code) => colors.cyan(code));
  };
  let isCode = false;
  return markdown
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('```')) {
        isCode = !isCode;
        return [];
      }
      if (isCode) return `    ${line}`;
      if (line.startsWith('#')) return colors.bold(line.replace(/^#+ /, ''));
      return wrapped(line, line.startsWith('- ') ? '  ' : '');
    })
    .join('\n');
}
