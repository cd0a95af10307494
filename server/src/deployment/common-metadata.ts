import { mapAt, type DataMap } from '../kube/data';
import { parseDocument } from '../syntax/yaml/parse';
import { printYaml } from '../syntax/yaml/print';
import { splitDocuments } from '../syntax/yaml/split';
import { toData } from '../syntax/yaml/tree';
import type { Declaration } from './deployment';

/** A deployment's printed objects, with the labels and annotations that its tool gives all of them. */
export function addCommonMetadata({ transforms }: Declaration, printed: string): string {
  const common = transforms.find((transform) => transform.kind === 'metadata')?.metadata;
  if (!common) return printed;
  const print = ({ text }: { text: string }): string => {
    const { root, faults } = parseDocument(text);
    if (root?.kind !== 'mapping' || faults.length > 0) return text;
    const object = toData(root) as DataMap;
    const metadata = { ...mapAt(object, 'metadata') };
    for (const field of ['labels', 'annotations'].filter((name) => common[name])) {
      metadata[field] = { ...mapAt(metadata, field), ...mapAt(common, field) };
    }
    return `---\n${printYaml({ ...object, metadata })}`;
  };
  return splitDocuments(printed).map(print).join('');
}
