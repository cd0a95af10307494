import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { inMegabytes } from '../../base/limits';
import type { YamlFault } from './faults';
import { parseDocument, type YamlDocument } from './parse';
import { splitDocuments } from './split';

/** A document and the offset at which it starts in its file or render. */
export interface PlacedDocument {
  readonly document: YamlDocument;
  readonly start: number;
}

/** Parsed documents by their text, so that an edit parses only the document that it changed. */
export class DocumentCache {
  private readonly parsed = new LRUCache<string, YamlDocument>({
    maxSize: 8_000_000,
    sizeCalculation: (document) => document.text.length + 200,
  });

  parse(text: string): YamlDocument {
    let document = this.parsed.get(text);
    if (!document) {
      // A slice keeps its whole file alive in V8; a clone does not.
      document = parseDocument(structuredClone(text));
      this.parsed.set(document.text, document);
    }
    return document;
  }

  /** Drops what an edit has replaced. Otherwise every keystroke would leave a tree behind, until the cache is full. */
  forgetReplaced(former: readonly { text: string }[], current: readonly { text: string }[]): void {
    // An edit leaves most documents in their places, and comparing costs less than hashing.
    const replaced = former.filter(({ text }, index) => text !== current[index]?.text);
    const moved = new Set(current.filter(({ text }, index) => text !== former[index]?.text).map(({ text }) => text));
    for (const { text } of replaced) if (!moved.has(text)) this.parsed.delete(text);
  }

  /** Parses only the documents whose text passes a test, which must also hold for any text that contains theirs. */
  parseWhere(stream: string, isWanted: (text: string) => boolean): PlacedDocument[] {
    const parts = isWanted(stream) ? splitDocuments(stream).filter(({ text }) => isWanted(text)) : [];
    return parts.map(({ text, start }) => ({ document: this.parse(text), start }));
  }

  /** Where the trees would fill the heap, the whole stream is one document that is past a limit. */
  parseStream(stream: string): PlacedDocument[] {
    const placed: PlacedDocument[] = [];
    let checkedAt = 0;
    for (const { text, start } of splitDocuments(stream)) {
      if (start - checkedAt > CHARACTERS_BETWEEN_CHECKS) {
        const fault = memoryFault();
        if (fault) return [{ document: { text: stream, root: undefined, faults: [fault] }, start: 0 }];
        checkedAt = start;
      }
      placed.push({ document: this.parse(text), start });
    }
    return placed;
  }
}

const CHARACTERS_BETWEEN_CHECKS = 200_000;

/** A tree takes over twenty times the size of its text, and checking it a third more. */
function memoryFault(): YamlFault | undefined {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  if (used < 0.6 * limit) return undefined;
  const message = `the file needs more memory than the limit of Node's heap, ${inMegabytes(limit)}`;
  return { start: 0, end: 0, message, isLimit: true };
}
