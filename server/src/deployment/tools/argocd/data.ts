import type { Origin } from '../../../base/origin';
import { embeddedDocuments, type PlacedSource, type Reader } from '../../../helm/embedded';
import { fromYamlNode } from '../../../helm/go/data';
import { Failure } from '../../../helm/go/failure';
import { Dict, isNil, type Value } from '../../../helm/go/value';
import { tryToYaml } from '../../../helm/go/yaml';
import { RenderedDocument } from '../../../helm/trace/document';
import type { TracedDocument } from '../../../kube/resource';
import type { YamlNode } from '../../../syntax/yaml/tree';

/** YAML as the template engine's values, which keep their origins however they are merged and filled in. */
export function toValue(reader: Reader, holder: TracedDocument, root: YamlNode): Value {
  return fromYamlNode(root, (node) => {
    let inner: PlacedSource | undefined;
    return {
      kind: 'supplied',
      origin: () => holder.originOf(node),
      originInside({ start, end }) {
        if (node.kind !== 'scalar') return undefined;
        inner ??= embeddedDocuments(reader, holder, node)[0];
        const value = String(node.value).slice(start, end);
        return inner?.originOf({
          kind: 'scalar',
          style: 'plain',
          value,
          start: start - inner.start,
          end: end - inner.start,
        });
      },
    };
  });
}

/** The way back. What no file wrote has the origin `fallback`. Throws `Failure`. */
export function toDocument({ documents }: Reader, value: Value, fallback: Origin): TracedDocument {
  const text = tryToYaml(value, 'pretty');
  const document = text && documents.parse(text.value);
  if (!document || document.faults.length > 0) throw new Failure('the result cannot be written as YAML');
  return new RenderedDocument(document, '', text, 0, { ...fallback, precision: 'unknown' });
}

/** A JSON merge patch: maps merge, null deletes, and anything else replaces, lists too. */
export function applyMergePatch(target: Value, patch: Value): Value {
  if (!(patch instanceof Dict)) return patch;
  const patched = target instanceof Dict ? target.clone() : new Dict();
  for (const { key, value } of patch.entries.values()) {
    if (isNil(value)) patched.entries.delete(key.value);
    else patched.set(key, applyMergePatch(patched.get(key.value), value));
  }
  return patched;
}
