import { createHash } from 'node:crypto';
import { UnreadableFile, type Files } from '../../base/files';
import type { ResultStore } from '../../base/host';
import type { DocumentCache } from '../../syntax/yaml/documents';
import { scanFile, type FileFacts } from '../scan';

interface KnownFile {
  readonly stamp: string;
  digest?: string;
  facts?: FileFacts;
}

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha1').update(content).digest('base64url');
}

/** What earlier runs have worked out from each file of a repository, so that an untouched one need not be read. */
export class KnownFiles {
  private readonly name: string;
  private readonly known: Map<string, KnownFile>;
  private isChanged = false;

  constructor(
    private readonly store: ResultStore,
    private readonly disk: Files,
    root: string,
  ) {
    this.name = `${digestOf(root)}.files`;
    this.known = new Map(JSON.parse(store.read(this.name)?.toString() ?? '[]') as [string, KnownFile][]);
  }

  scan(documents: DocumentCache, file: string): FileFacts {
    const known = this.find(file);
    if (known?.facts) return known.facts;
    const facts = scanFile(documents, this.disk, file);
    // These quote the file.
    if (known && !facts.kustomization && !facts.outline?.paths?.length) [known.facts, this.isChanged] = [facts, true];
    return facts;
  }

  /** Empty where there is no such file. */
  digest(file: string): string {
    const known = this.find(file);
    if (known?.digest) return known.digest;
    try {
      const bytes = this.disk.bytes(file);
      const digest = bytes ? digestOf(bytes) : '';
      if (known) [known.digest, this.isChanged] = [digest, true];
      return digest;
    } catch (error) {
      if (error instanceof UnreadableFile) return error.reason;
      throw error;
    }
  }

  save(): void {
    if (!this.isChanged) return;
    const current = [...this.known].filter(([file, { stamp }]) => this.store.stampOf(file) === stamp);
    this.store.write(this.name, [Buffer.from(JSON.stringify(current))]);
  }

  private find(file: string): KnownFile | undefined {
    const stamp = this.store.stampOf(file);
    if (stamp === undefined) return undefined;
    if (this.known.get(file)?.stamp !== stamp) this.known.set(file, { stamp });
    return this.known.get(file);
  }
}
