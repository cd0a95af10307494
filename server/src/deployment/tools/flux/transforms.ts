import type { Problem } from '../../../base/problem';
import { quoted } from '../../../base/quote';
import { textAt } from '../../../helm/chart/metadata';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairsAt, toData, type DataMap, type YamlNode } from '../../../syntax/yaml/tree';
import type { CommonMetadata, KustomizeTransform } from '../../deployment';
import { inlineValues } from '../../values';

/** The fields that are set, by their names in a kustomization; nothing where none is. */
export function addToKustomization(
  { source }: Resource,
  folder: string,
  fields: Readonly<Record<string, YamlNode | undefined>>,
): KustomizeTransform[] {
  const set = Object.entries(fields).flatMap(([name, node]) =>
    node && (itemsAt(node).length > 0 || textAt(node)) ? { name, node } : [],
  );
  if (!set[0]) return [];
  const values = Object.fromEntries(set.map(({ name, node }) => [name, inlineValues(source, node)]));
  return [{ kind: 'kustomize', at: source.originOf(set[0].node), folder, fields: values }];
}

export function readCommonMetadata({ root }: Resource): CommonMetadata[] {
  const metadata = fieldOf(root, 'spec', 'commonMetadata');
  return metadata?.kind === 'mapping' ? [{ kind: 'metadata', metadata: toData(metadata) as DataMap }] : [];
}

/** Only the beta APIs have these two fields. */
export function findRemovedPatches({ source }: Resource, block: YamlNode | undefined): Problem[] {
  return pairsAt(block)
    .filter(({ name, value }) => /^patches(StrategicMerge|Json6902)$/.test(name) && itemsAt(value).length > 0)
    .map(({ name, key }) => ({
      at: source.originOf(key),
      kind: 'out-of-reach',
      need: 'transform',
      reason: `${quoted(name)} was not applied, since only older versions of Flux have it. Move these to \`patches\`.`,
    }));
}
