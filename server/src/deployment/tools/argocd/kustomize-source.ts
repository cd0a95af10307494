import { dirname, join } from 'pathe';
import { textAt } from '../../../helm/chart/metadata';
import { dictOf, int, List, type Value } from '../../../helm/go/value';
import { fieldOf, itemsAt, pairsAt, scalarAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { NO_MANIFESTS, type InlineValues, type KustomizeTransform } from '../../deployment';
import { inlineValues } from '../../values';
import { findMistypedFields } from '../field-types';
import { toDocument, toValue } from './data';
import type { ApplicationSource, DeclaredSource } from './declared-source';

const FIELD_TYPES = {
  kustomize: 'mapping',
  'kustomize.patches': 'sequence',
  'kustomize.components': 'sequence',
  'kustomize.images': 'sequence',
  'kustomize.replicas': 'sequence',
  'kustomize.commonLabels': 'mapping',
  'kustomize.commonAnnotations': 'mapping',
} as const;

/** A kustomization, with what the source's `kustomize` block adds to it. Throws `Failure`. */
export function readKustomizeSource(context: Context, own: ApplicationSource, kustomization: string): DeclaredSource {
  const { source, root } = own.source;
  const folder = dirname(kustomization);
  const problems = findMistypedFields(own.source, root, FIELD_TYPES);
  const block = fieldOf(root, 'kustomize');
  const fields = block && problems.length === 0 ? translateBlock(context, own, block, folder) : {};
  const transforms: KustomizeTransform[] =
    block && Object.keys(fields).length > 0 ? [{ kind: 'kustomize', at: source.originOf(block), folder, fields }] : [];
  return { source: { ...NO_MANIFESTS, kustomizations: [kustomization] }, transforms, problems };
}

/** The block's fields by their names in a kustomization. */
function translateBlock(
  context: Context,
  { source: { source }, variables }: ApplicationSource,
  block: YamlNode,
  folder: string,
): Record<string, InlineValues> {
  const fields: Record<string, InlineValues> = {};
  const isOn = (name: string): boolean => scalarAt(block, name) === true;
  const expand = (node: YamlNode): string => variables.expand(textAt(node), source.originOf(node));
  const mapStrings = (name: string, read: (node: YamlNode) => string): Value =>
    dictOf(Object.fromEntries(pairsAt(block, name).map((pair) => [pair.name, read(pair.value)])));
  const add = (from: string, name: string, value: Value): void => {
    const node = fieldOf(block, from);
    if (!node || itemsAt(node).length + pairsAt(node).length === 0) return;
    const printed = toDocument(context, value, source.originOf(node));
    if (printed.document.root) fields[name] = inlineValues(printed, printed.document.root);
  };
  for (const { name, value } of pairsAt(block)) {
    const isAsWritten = name === 'patches' ? itemsAt(value).length > 0 : /^name(Prefix|Suffix|space)$/.test(name);
    if (isAsWritten && (name === 'patches' || textAt(value))) fields[name] = inlineValues(source, value);
  }
  const components = itemsAt(block, 'components').filter(
    (item) => !isOn('ignoreMissingComponents') || context.files.kind(join(folder, textAt(item))),
  );
  add('components', 'components', new List(components.map((item) => toValue(context, source, item))));
  add('images', 'images', new List(itemsAt(block, 'images').map((item) => parseImage(expand(item)))));
  const replicas = itemsAt(block, 'replicas').map((item) =>
    dictOf({ name: textAt(item, 'name'), count: int(Number(textAt(item, 'count')) || 0) }),
  );
  add('replicas', 'replicas', new List(replicas));
  const labels = dictOf({
    pairs: mapStrings('commonLabels', expand),
    includeSelectors: !isOn('labelWithoutSelector'),
    includeTemplates: isOn('labelIncludeTemplates'),
  });
  add('commonLabels', 'labels', new List([labels]));
  const annotations = mapStrings('commonAnnotations', isOn('commonAnnotationsEnvsubst') ? expand : textAt);
  add('commonAnnotations', 'commonAnnotations', annotations);
  return fields;
}

/** `[OLD=]NAME[:TAG][@DIGEST]`, as `kustomize edit set image` takes it. */
function parseImage(text: string): Value {
  const [target = '', old] = text.split('=', 2).reverse();
  const [tagged = '', digest] = target.split('@');
  const colon = tagged.lastIndexOf(':') > tagged.lastIndexOf('/') ? tagged.lastIndexOf(':') : tagged.length;
  const name = tagged.slice(0, colon);
  const parts = { name: old ?? name, newName: old && name, newTag: tagged.slice(colon + 1), digest };
  return dictOf(Object.fromEntries(Object.entries(parts).filter(([, value]) => value && value !== '*')));
}
