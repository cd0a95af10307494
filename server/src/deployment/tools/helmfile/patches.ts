import { dirname, relative } from 'pathe';
import { Dict, dictOf, List, Text, type Value } from '../../../helm/go/value';
import { toYaml } from '../../../helm/go/yaml';
import { sliceOf } from '../../../helm/trace/source';
import type { KustomizeTransform } from '../../deployment';
import { itemsIn } from '../value-fields';
import type { LayerWriter } from './layers';
import type { Release } from './release';
import { placeIn, stopAt } from './scope';
import { findReleaseFiles, renderReleaseFile } from './values';
import { parseYaml, toValue } from './yaml';

/** helmfile hands the chart's output to kustomize: JSON patches first, then strategic ones, then transformers. */
export function readPatches(release: Release, writer: LayerWriter): KustomizeTransform[] {
  const { scope, fields } = release;
  const folder = dirname(scope.file);
  const strategic = listDocuments(release, 'strategicMergePatches');
  const patches = [
    ...itemsIn(fields, 'jsonPatches').flatMap((item) => readJsonPatches(release, item)),
    ...strategic.map((each) => dictOf(typeof each === 'string' ? { path: relative(folder, each) } : { patch: each })),
  ];
  const transformers = listDocuments(release, 'transformers').map((each) =>
    typeof each === 'string' ? new Text(relative(folder, each)) : each,
  );
  const lists = Object.entries({ patches, transformers }).filter(([, items]) => items.length > 0);
  const named = ['jsonPatches', 'strategicMergePatches', 'transformers'].map((name) => fields.get(name)).find(Boolean);
  if (lists.length === 0 || !(named instanceof List)) return [];
  const values = lists.map(
    ([name, items]) => [name, writer.fromValue(new List(items, named.type, named.source))] as const,
  );
  return [{ kind: 'kustomize', at: placeIn(scope, named), folder, fields: Object.fromEntries(values) }];
}

/** The text of each document, or the path of a plain file, which kustomize can read itself. */
function listDocuments(release: Release, field: string): (Text | string)[] {
  return itemsIn(release.fields, field).flatMap((item): (Text | string)[] => {
    if (item instanceof Dict) return [toYaml(item, 'plain')];
    return findReleaseFiles(release, item, 'patch file').flatMap((file): (Text | string)[] => {
      if (!file.endsWith('.gotmpl')) return [file];
      const text = renderReleaseFile(release, file);
      return parseYaml(release.scope, text, 'rendered').map(({ start, document }) =>
        sliceOf(text, start, start + document.text.length),
      );
    });
  });
}

/** Each is a `target` with a list of operations, which kustomize takes as text. */
function readJsonPatches(release: Release, item: Value): Dict[] {
  const { scope } = release;
  const inFile = (file: string): Value[] => {
    const text = renderReleaseFile(release, file);
    const documents = parseYaml(scope, text, file.endsWith('.gotmpl') ? 'rendered' : 'written');
    return documents.slice(0, 1).map((parsed) => toValue(scope, text, parsed));
  };
  return (item instanceof Dict ? [item] : findReleaseFiles(release, item, 'patch file').flatMap(inFile)).map(
    (patch) => {
      const operations = patch instanceof Dict ? patch.entries.get('patch') : undefined;
      if (operations?.value instanceof List)
        return (patch as Dict).clone().set(operations.key, toYaml(operations.value, 'plain'));
      if (patch instanceof Dict && patch.get('path')) return patch;
      const reason = 'helmfile expects a `target` and a list of operations under `patch` here. Correct it.';
      throw stopAt(scope, { at: placeIn(scope, patch), kind: 'broken', reason });
    },
  );
}
