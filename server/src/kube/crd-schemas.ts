import type { DeferralPolicy } from '../syntax/yaml/deferred';
import type { Mapping, YamlNode } from '../syntax/yaml/tree';
import { collectLists, repeatsBy } from './lists';
import { objectsOfField, type FieldSet } from './schema/fields';
import { builtInShape } from './schema/table';
import { loadFieldTable } from './schema/tables';

export const SCHEMA_KEY = 'openAPIV3Schema';

const SCHEMA_TYPE = 'JSONSchemaProps';

/** The schemas of CRDs are most of the YAML in many repositories, and nearly always free of findings. */
export const CRD_SCHEMAS: DeferralPolicy = {
  key: SCHEMA_KEY,
  appliesTo: (text) =>
    /^kind: CustomResourceDefinition$/m.test(text) && /^apiVersion: apiextensions\.k8s\.io\/v1$/m.test(text),
  mayDefer: (schema, text) =>
    // The end of a block scalar must not depend on what follows the schema.
    text.endsWith('\n') &&
    !/[|>]\+/.test(text) &&
    isUnambiguous(schema, text) &&
    hasOnlyKnownFields(schema, loadFieldTable().type(SCHEMA_TYPE)!) &&
    !(text.includes('x-kubernetes-validations') && hasRepeatedEntry(schema)),
};

function hasRepeatedEntry(schema: Mapping): boolean {
  const lists = collectLists(schema, { shape: builtInShape(SCHEMA_TYPE), isCustom: false });
  return lists.some(({ entries }) => repeatsBy(entries, ({ key }) => key).length > 0);
}

/** Whether every YAML reader makes the same of it, kustomize too: no repeated key, null, date, `yes` or `0x10`. */
function isUnambiguous(node: YamlNode, text: string): boolean {
  if (node.kind === 'sequence') return node.items.every((item) => isUnambiguous(item, text));
  if (node.kind === 'mapping') {
    return (
      node.pairs === node.written &&
      node.pairs.every(
        ({ key, name, value }) =>
          key.kind === 'scalar' && key.value === name && name !== '$patch' && isUnambiguous(value, text),
      )
    );
  }
  const { value, style, start, end } = node;
  if (typeof value === 'string') return style !== 'plain' || !/^\d+-\d/.test(value);
  return value !== null && String(value) === text.slice(start, end);
}

function hasOnlyKnownFields(node: YamlNode, type: FieldSet): boolean {
  return (
    node.kind !== 'mapping' ||
    node.pairs.every(({ name, value }) => {
      const field = type.fields.get(name);
      const inner = field?.type;
      return inner ? objectsOfField(field, value).every((each) => hasOnlyKnownFields(each, inner)) : !!field;
    })
  );
}
