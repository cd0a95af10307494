import { createHash } from 'node:crypto';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration, DeclaredDeploy, KustomizeTransform } from '../../deployment';
import { declaredBy } from '../declaring-object';
import { findMistypedFields } from '../field-types';
import { helmName } from '../release-values';
import type { References } from './references';
import { findReleaseChart } from './release-chart';
import { addToKustomization, findRemovedPatches, readCommonMetadata } from './transforms';
import { readReleaseValues } from './values-from';

const FIELD_TYPES = {
  values: 'mapping',
  valuesFrom: 'sequence',
  postRenderers: 'sequence',
  'chart.spec.valuesFiles': 'sequence',
} as const;

const LONGEST_RELEASE_NAME = 53;
const HASH_LENGTH = 12;

export async function declareHelmRelease(
  context: Context,
  resource: Resource,
  references: References,
): Promise<Declaration> {
  const spec = fieldOf(resource.root, 'spec');
  const { chart, namedAt, omitsDefaults, remotes, ...location } = await findReleaseChart(context, resource, references);
  const { layers, problems, unknowns } = await readReleaseValues(context, resource, references);
  const target = stringAt(spec, 'targetNamespace');
  const name = stringAt(spec, 'releaseName') || (target ? `${target}-${resource.name}` : resource.name);
  const release = { release: helmName(shorten(name)), namespace: helmName(target || resource.namespace) };
  const values = [...location.values.layers, ...layers];
  const mayLackValues = problems.some(({ need }) => need === 'values') || undefined;
  const renderers = itemsAt(spec, 'postRenderers').map((renderer) => fieldOf(renderer, 'kustomize'));
  return {
    ...declaredBy(resource),
    tool: 'flux',
    source: { kind: 'chart', chart, namedAt, values, omitsDefaults, release, mayLackValues },
    transforms: [
      ...renderers.flatMap((each) => readPostRenderer(context, resource, each)),
      ...readCommonMetadata(resource),
    ],
    deploy: readDeploy(spec),
    problems: [
      ...location.problems,
      ...findMistypedFields(resource, spec, FIELD_TYPES),
      ...renderers.flatMap((each) => findMistypedFields(resource, each, { patches: 'sequence', images: 'sequence' })),
      ...location.values.problems,
      ...problems,
      ...renderers.flatMap((each) => findRemovedPatches(resource, each)),
    ],
    remotes,
    unknowns,
  };
}

/** Flux makes a name fit Helm's limit by ending it in a hash. */
function shorten(name: string): string {
  if (name.length <= LONGEST_RELEASE_NAME) return name;
  const hash = createHash('sha256').update(name).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, LONGEST_RELEASE_NAME - HASH_LENGTH - 1)}-${hash}`;
}

function readPostRenderer({ root }: Context, release: Resource, renderer: YamlNode | undefined): KustomizeTransform[] {
  const fields = { patches: fieldOf(renderer, 'patches'), images: fieldOf(renderer, 'images') };
  const skipsHooks = stringAt(release.root, 'spec', 'postRenderStrategy') === 'nohooks';
  return addToKustomization(release, root, fields).map((transform) => ({ ...transform, skipsHooks }));
}

/** Unless `upgrade` states a method, an upgrade keeps that of the last release, which no file shows. */
function readDeploy(spec: YamlNode | undefined): DeclaredDeploy {
  const methodOf = (setting: unknown): DeclaredDeploy['method'] => {
    if (setting === true || setting === 'enabled') return 'server-side';
    return setting === false || setting === 'disabled' ? 'client-side' : undefined;
  };
  return {
    tool: 'flux-helm',
    method: methodOf(scalarAt(spec, 'upgrade', 'serverSideApply')),
    installMethod: methodOf(scalarAt(spec, 'install', 'serverSideApply')),
    isForced: scalarAt(spec, 'upgrade', 'force') === true,
  };
}
