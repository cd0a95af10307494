import type { DocumentCache } from '../../syntax/yaml/documents';
import { fieldOf, itemsAt, scalarAt, type YamlNode } from '../../syntax/yaml/tree';
import { startOfFile, type SourceSpan, type Span } from '../../base/span';
import { broken } from '../stop';
import { soundRoots } from '../values/parse';
import type { ChartFolder } from './folder';

export interface Dependency {
  readonly name: string;
  /** Its alias, or else its name. */
  readonly key: string;
  readonly node: YamlNode;
  readonly at: SourceSpan;
  readonly versionAt: SourceSpan;
}

export interface Metadata {
  readonly name: string;
  readonly version: string;
  readonly isLibrary: boolean;
  readonly root: YamlNode;
  /** Undefined where there is no such list, which Helm treats differently from an empty one. */
  readonly dependencies: readonly Dependency[] | undefined;
  spanOf(field: string): SourceSpan;
}

/** Reads `Chart.yaml`, and `requirements.yaml` where a chart still has one. Throws `Stop`. */
export function readMetadata(documents: DocumentCache, folder: ChartFolder): Metadata {
  const chartFile = readFile(documents, folder, 'Chart.yaml');
  const name = textAt(chartFile?.root, 'name');
  if (!chartFile || !name) {
    throw broken(
      startOfFile(folder.absolute('Chart.yaml')),
      '`Chart.yaml` is missing or names no chart. Give it a `name` and a `version`.',
    );
  }
  const { root, spanOf } = chartFile;
  const lister = [readFile(documents, folder, 'requirements.yaml'), chartFile].find(
    (file) => fieldOf(file?.root, 'dependencies')?.kind === 'sequence',
  );
  const dependencies =
    lister &&
    itemsAt(lister.root, 'dependencies').map((node) => ({
      name: textAt(node, 'name'),
      key: textAt(node, 'alias') || textAt(node, 'name'),
      node,
      at: lister.spanOf(fieldOf(node, 'name') ?? node),
      versionAt: lister.spanOf(fieldOf(node, 'version') ?? fieldOf(node, 'name') ?? node),
    }));
  return {
    name,
    version: textAt(root, 'version'),
    isLibrary: textAt(root, 'type') === 'library',
    root,
    dependencies,
    spanOf: (field) => spanOf(fieldOf(root, field) ?? { start: 0, end: 0 }),
  };
}

/** A field that Helm reads as a string, whatever its YAML type. */
export function textAt(node: YamlNode | undefined, ...path: readonly string[]): string {
  return String(scalarAt(node, ...path) ?? '');
}

function readFile(
  documents: DocumentCache,
  folder: ChartFolder,
  name: string,
): { root: YamlNode; spanOf(node: Span): SourceSpan } | undefined {
  const file = folder.absolute(name);
  const [first] = soundRoots(file, documents.parseStream(folder.text(name) ?? ''));
  return (
    first && {
      root: first.root,
      spanOf: ({ start, end }) => ({ file, start: first.start + start, end: first.start + end }),
    }
  );
}
