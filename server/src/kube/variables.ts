import type { Span } from '../base/span';

interface VariableUse extends Span {
  readonly name: string;
}

/** Each `$(NAME)` in an env value or an argument. `$$` is an escaped dollar sign. */
export function variableUses(text: string): VariableUse[] {
  if (!text.includes('$(')) return [];
  return [...text.matchAll(/\$\$|\$\(([^)]*)(\)?)/g)].flatMap(({ 0: whole, 1: name, 2: closing, index }) =>
    name && closing ? [{ name, start: index, end: index + whole.length }] : [],
  );
}

export function usesVariable(text: string | undefined, name: string): boolean {
  return text !== undefined && variableUses(text).some((use) => use.name === name);
}

export function replaceVariable(text: string, name: string, replacement: string): string {
  return variableUses(text)
    .filter((use) => use.name === name)
    .reduceRight((result, { start, end }) => result.slice(0, start) + replacement + result.slice(end), text);
}
