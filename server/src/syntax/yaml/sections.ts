import type { DocumentCache, PlacedDocument } from './documents';
import { splitDocuments, type DocumentText } from './split';

/** Below this, parsing the whole text again costs less than a keystroke is worth. */
const LEAST_CHARACTERS = 2000;

/** Each section costs as much as ten lines, and escapes the limit on a document's length. */
const MOST_SECTIONS = 2000;

/** A long document cut before each top-level key. Anything else is cut only into its documents. */
export function splitSections(stream: string): DocumentText[] {
  const documents = splitDocuments(stream);
  const [only, another] = documents;
  const hasAnchors = /[:-]\s+&\w/.test(stream);
  if (!only || another || hasAnchors || only.text.length < LEAST_CHARACTERS) return documents;
  const starts = [0, ...Array.from(only.text.matchAll(/^[a-z][\w.-]*:(?=\s)/gim), ({ index }) => index).slice(1)];
  if (starts.length > MOST_SECTIONS) return documents;
  return starts.map((start, index) => ({ text: only.text.slice(start, starts[index + 1]), start: only.start + start }));
}

/**
 * Parses a file of values so that an edit parses only the top-level key that it is under. Merging the results gives
 * the same data as merging its documents, which are what is given where a section does not stand on its own.
 */
export function parseSections(cache: DocumentCache, stream: string): PlacedDocument[] {
  const sections = splitSections(stream).map(({ text, start }) => ({ document: cache.parse(text), start }));
  const names = sections.map(({ document: { root, faults } }) =>
    faults.length === 0 && root?.kind === 'mapping' && !root.isFlow && root.written.length === 1
      ? root.pairs[0]?.name
      : undefined,
  );
  const standAlone = !names.includes(undefined) && new Set(names).size === names.length;
  return standAlone ? sections : cache.parseStream(stream);
}
