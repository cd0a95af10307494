import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../base/limits';
import { shrinkTo } from '../../base/shrink';
import { DeferringParser, type DeferralPolicy } from './deferred';
import { FILE_TOO_LONG } from './faults';
import { LongListParser } from './long-list';
import { parseDocument, type YamlDocument } from './parse';
import { splitDocuments, type DocumentText } from './split';

/** What a document costs in memory, however little it holds. */
const TOKENS_A_DOCUMENT = 25;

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
  private readonly lists = new LongListParser();
  private readonly deferring: DeferringParser | undefined;

  constructor(deferral?: DeferralPolicy) {
    this.deferring = deferral && new DeferringParser(deferral);
  }

  parse(text: string): YamlDocument {
    let document = this.parsed.get(text);
    if (!document) {
      // A slice keeps its whole file alive in V8; a clone does not.
      const own = structuredClone(text);
      document = this.deferring?.parse(own) ?? this.lists.parse(own) ?? parseDocument(own);
      this.parsed.set(document.text, document);
    }
    return document;
  }

  shrink(): void {
    shrinkTo(this.parsed, 200_000);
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
    return this.parseParts(stream, isWanted(stream) ? splitDocuments(stream).filter(({ text }) => isWanted(text)) : []);
  }

  parseStream(stream: string): PlacedDocument[] {
    return this.parseParts(stream, splitDocuments(stream));
  }

  /** Past the limit, the whole stream is one document with a fault. */
  private parseParts(stream: string, parts: readonly DocumentText[]): PlacedDocument[] {
    const placed: PlacedDocument[] = [];
    let tokenCount = 0;
    for (const { text, start } of parts) {
      const document = this.parse(text);
      tokenCount += (document.tokenCount ?? 0) + TOKENS_A_DOCUMENT;
      if (tokenCount > LIMITS.fileTokens) {
        return [{ document: { text: stream, root: undefined, faults: [FILE_TOO_LONG] }, start: 0 }];
      }
      placed.push({ document, start });
    }
    return placed;
  }
}
