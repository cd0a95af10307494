import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { shrinkTo } from '../base/shrink';
import type { DocumentCache } from '../syntax/yaml/documents';
import { splitSections } from '../syntax/yaml/sections';
import { LIMITS } from '../base/limits';
import { unpackArchive, type Archive } from './chart/archive';
import { compileTemplate, type CompiledTemplate } from './engine/compile';
import type { Dict } from './go/value';
import { parseValues } from './values/parse';

const MOST_CHARACTERS = 16_000_000;

/** What renders share. Every entry is checked against the content that it was made from, so none can go stale. */
export class HelmCache {
  private readonly templates = new LRUCache<string, CompiledTemplate>({
    maxSize: MOST_CHARACTERS,
    sizeCalculation: (_, text) => text.length + 500,
  });
  private readonly valuesFiles = new LRUCache<string, { text: string; values: Dict }>({
    maxSize: MOST_CHARACTERS / 2,
    sizeCalculation: ({ text }) => text.length + 500,
  });
  private readonly archives = new LRUCache<string, Archive>({
    maxSize: LIMITS.unpackedArchiveBytes,
    sizeCalculation: ({ size }) => size + 1,
  });

  constructor(readonly documents: DocumentCache) {}

  compile(text: string): CompiledTemplate {
    let compiled = this.templates.get(text);
    if (!compiled) this.templates.set(text, (compiled = compileTemplate(text)));
    return compiled;
  }

  /** Keeps about as much as charts share, such as a library's helpers. */
  shrink(): void {
    shrinkTo(this.templates, 250_000);
    shrinkTo(this.valuesFiles, 100_000);
    shrinkTo(this.archives, 5_000_000);
  }

  /** Drops a template that an edit has replaced. */
  forget(text: string): void {
    this.templates.delete(text);
  }

  /** Shared by renders, so nobody may change the result. Throws `Stop`. */
  values(file: string, text: string, ownership: number): Dict {
    const key = `${ownership} ${file}`;
    let known = this.valuesFiles.get(key);
    if (known?.text !== text) {
      if (known) this.documents.forgetReplaced(splitSections(known.text), splitSections(text));
      known = { text, values: parseValues(this.documents, file, text, ownership) };
      this.valuesFiles.set(key, known);
    }
    return known.values;
  }

  /** Throws `Stop`. */
  archive(file: string, bytes: Uint8Array): Archive {
    const key = `${createHash('sha1').update(bytes).digest('base64')} ${file}`;
    let archive = this.archives.get(key);
    if (!archive) this.archives.set(key, (archive = unpackArchive(file, bytes)));
    return archive;
  }
}
