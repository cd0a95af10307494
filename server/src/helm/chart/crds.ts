import { mayDefine, type TracedDocument } from '../../kube/resource';
import type { DocumentCache } from '../../syntax/yaml/documents';
import { writtenAt } from '../../base/origin';
import { chartsIn, type Chart } from './load';

/** The documents that may hold the CRD of a kind. */
export type CrdDocuments = (group: string, kind: string) => readonly TracedDocument[];

/** Reads the files under `crds/` now, so that a recording view sees them, and parses them when they are asked for. */
export function readCrds(documents: DocumentCache, chart: Chart): CrdDocuments {
  const sources = chartsIn(chart).flatMap(({ folder, ownership }) =>
    folder
      .walk('crds')
      .filter((path) => /\.(ya?ml|json)$/i.test(path))
      .map((path) => ({
        file: folder.absolute(path),
        text: folder.files.text(folder.absolute(path)) ?? '',
        ownership,
      })),
  );
  return (group, kind) => {
    const isWanted = mayDefine(group, kind);
    return sources.flatMap(({ file, text, ownership }) =>
      documents
        .parseWhere(text, isWanted)
        .map(({ document, start }) => ({ document, originOf: writtenAt(file, start, ownership) })),
    );
  };
}
