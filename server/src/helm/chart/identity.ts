import type { DocumentCache } from '../../syntax/yaml/documents';
import { UnreadableFile, type Files } from '../../base/files';
import { Stop } from '../stop';
import { unpackArchive } from './archive';
import { ChartFolder } from './folder';
import { readMetadata } from './metadata';

export interface ChartIdentity {
  readonly name: string;
  readonly version: string;
}

/** Undefined where the file is not a readable chart archive. */
export function identifyArchive(documents: DocumentCache, files: Files, file: string): ChartIdentity | undefined {
  try {
    const archive = unpackArchive(file, files.bytes(file) ?? new Uint8Array());
    const { name, version } = readMetadata(documents, ChartFolder.inArchive(archive.files, archive.root));
    return { name, version };
  } catch (error) {
    if (error instanceof Stop || error instanceof UnreadableFile) return undefined;
    throw error;
  }
}
