import type { TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import type { DocumentCache } from '../syntax/yaml/documents';
import type { Files } from '../text/files';
import type { Host } from '../text/host';
import type { Problem } from '../text/problem';

export interface OverlayBuild {
  readonly documents: readonly TracedDocument[];
  readonly problems: readonly Problem[];
  readonly isBuilt: boolean;
  /** The resource and patch files used. */
  readonly inputs: readonly string[];
}

export type OverlayBuilder = (
  files: Files,
  kustomizationFile: string,
  workspaceRoot: string,
  table: SchemaTable,
) => Promise<OverlayBuild>;

export function createOverlayBuilder(_host: Host, _documents: DocumentCache): OverlayBuilder {
  return async () => ({ documents: [], problems: [], isBuilt: false, inputs: [] });
}
