import type { Diagnostic } from 'vscode';
import type { DiagnosticData } from '../../server/src/lsp/protocol';

/**
 * Our diagnostics, less the schema errors that the YAML extension has marked too. It does that only where it runs, has
 * been given a strict schema for the file and could download it, so its diagnostics are the only sure sign.
 */
export function dropRepeatedSchemaErrors(own: readonly Diagnostic[], all: readonly Diagnostic[]): Diagnostic[] {
  const theirs = all.filter(({ source }) => source?.startsWith('yaml-schema'));
  const isRepeated = ({ range: { start }, data }: Diagnostic & { data?: DiagnosticData }): boolean =>
    data?.isSchemaError === true &&
    theirs.some(({ range }) => range.start.line === start.line && range.start.character === start.character);
  return own.filter((diagnostic) => !isRepeated(diagnostic));
}
