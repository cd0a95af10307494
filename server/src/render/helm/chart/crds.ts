import type { TracedDocument } from '../../../kube/resource';
import type { DocumentCache } from '../../../syntax/yaml/documents';
import { writtenAt } from '../../../text/origin';
import { chartsIn, type Chart } from './load';

/** Reads the files under `crds/` now, so that a recording view sees them, and parses them when they are asked for. */
export function readCrds(documents: DocumentCache, chart: Chart): () => TracedDocument[] {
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
  return () =>
    sources.flatMap(({ file, text, ownership }) =>
      documents.parseStream(text).map(({ document, start }): TracedDocument => ({
        document,
        originOf: writtenAt(file, start, ownership),
      })),
    );
}
