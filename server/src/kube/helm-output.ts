import type { Span } from '../base/span';

/** The part of a text that holds manifests. `helm install --dry-run` and `helm get all` print prose around them. */
export function manifestPart(text: string): Span {
  const hasHeader = text.includes('LAST DEPLOYED: ') && /^NAME: .*\r?\nLAST DEPLOYED: /m.test(text);
  const sections = hasHeader ? /^(HOOKS|MANIFEST):\r?$/m.exec(text) : null;
  if (!sections) return { start: 0, end: text.length };
  const notes = text.slice(sections.index).search(/^NOTES:\r?$/m);
  return { start: sections.index, end: notes < 0 ? text.length : sections.index + notes };
}

/** The template that Helm names above each document. */
export function sourceComment(documentText: string): string | undefined {
  return /^\s*# Source: (.*\S)/.exec(documentText)?.[1];
}
