import type { DocumentCache, PlacedDocument } from '../../syntax/yaml/documents';
import { parseSections } from '../../syntax/yaml/sections';
import type { YamlNode } from '../../syntax/yaml/tree';
import { fromYamlNode, parsedFrom } from '../go/data';
import { Dict, Text } from '../go/value';
import { broken, Stop } from '../stop';

/** The documents of a values file, merged. Throws `Stop`. */
export function parseValues(documents: DocumentCache, file: string, text: string, ownership: number): Dict {
  const base = new Text(text, { kind: 'file', file, ownership, isTemplate: false });
  return soundRoots(file, parseSections(documents, text)).reduce((merged, { root, start }) => {
    const values = fromYamlNode(root, parsedFrom(base, start)) ?? new Dict();
    if (values instanceof Dict) return putOver(merged, values);
    throw broken(
      { file, start: start + root.start, end: start + root.start },
      'Values must be a mapping of names to values.',
    );
  }, new Dict());
}

/** The documents that are not empty. Throws `Stop`. */
export function soundRoots(file: string, documents: readonly PlacedDocument[]): { root: YamlNode; start: number }[] {
  return documents.flatMap(({ document: { root, faults }, start }) => {
    const [fault] = faults;
    if (!fault) return root ? [{ root, start }] : [];
    const at = { file, start: start + fault.start, end: start + fault.end };
    const reason = `The chart was not rendered, since this file cannot be read as YAML: ${fault.message}.`;
    throw new Stop(fault.isLimit ? { kind: 'broken', at, reason } : { kind: 'broken', at, reason, isYamlSyntax: true });
  });
}

/** How one `-f` file goes over another: maps merge, and anything else replaces. It changes neither argument. */
export function override(lower: Dict, upper: Dict): Dict {
  return lower.entries.size === 0 ? upper : putOver(lower.clone(), upper);
}

/** As `override`, but it changes `merged`. A long file has thousands of sections, and a copy for each would add up. */
function putOver(merged: Dict, upper: Dict): Dict {
  for (const { key, value } of upper.entries.values()) {
    const below = merged.get(key.value);
    merged.set(key, below instanceof Dict && value instanceof Dict ? override(below, value) : value);
  }
  return merged;
}
