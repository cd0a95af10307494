import { basename, dirname } from 'pathe';
import type { Problem } from '../../../base/problem';
import { nearestChart } from '../../../helm/chart/layout';
import { BadSettings } from '../../../settings/file';
import { itemsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import { resourcesInFile, type Context } from '../../context';
import { NO_MANIFESTS, type Declaration } from '../../deployment';
import type { Adapter } from '../adapter';
import { findMistypedFields } from '../field-types';
import { declareManifests, declareOverlays } from './manifests';
import { findWorkingFolder, listItems, outOfReach, type PipelinePart } from './pipeline';
import { applyProfiles } from './profiles';
import { declareReleases } from './release';
import { listProfileSets, listRequirements, type Config, type Requirement } from './requires';

const API_VERSION = 'skaffold/v';

export const skaffold: Adapter = { findRoots, markers: [API_VERSION] };

function findRoots(context: Context): Declaration[] {
  const { inventory, files } = context;
  const configs = inventory.listFiles(context).flatMap((file): Config[] => {
    if (!/\.ya?ml$/.test(file) || !inventory.hasMarker(context, file, API_VERSION)) return [];
    if (file.startsWith(`${nearestChart(files, file)}/templates/`)) return [];
    // A syntax error is reported by the check of the file itself.
    return resourcesInFile(context, file)
      .filter(({ apiVersion, source }) => apiVersion.startsWith(API_VERSION) && source.document.faults.length === 0)
      .map((resource) => ({ ...resource, file }));
  });
  const requirements = listRequirements(context, configs);
  return configs.flatMap((config) => {
    try {
      return declareConfig(context, config, requirements);
    } catch (error) {
      // It is reported by each check that these settings apply to.
      if (error instanceof BadSettings) return [];
      throw error;
    }
  });
}

/** What a config deploys, and again under each profile that changes it. */
function declareConfig(context: Context, config: Config, requirements: readonly Requirement[]): Declaration[] {
  const elsewhere =
    'The config that this names is not in this repository. Correct the path, or run mergelint where the config is.';
  const missing = requirements
    .filter(({ by, configs }) => by === config && configs.length === 0)
    .map(({ node }) => declareGap(config, 'requires', outOfReach(config, node, elsewhere, 'repository')));
  const plain = new Set<string>();
  return listProfileSets(config, requirements).flatMap((profiles) => {
    const parts = [...declarePipeline(context, config, profiles), ...missing].filter((part) => {
      const key = JSON.stringify(part, (name, value: unknown) => (/^(pairs|aliasOf)$/.test(name) ? undefined : value));
      return profiles.length === 0 ? plain.add(key) : !plain.has(key);
    });
    return parts.map((part) => ({
      ...part,
      localId: [config.name || [], part.localId, profiles.join() || []].flat().join('/'),
      variant: profiles.join() || undefined,
      tool: 'skaffold',
      transforms: [],
      basis: 'declared',
    }));
  });
}

const FIELD_TYPES = {
  profiles: 'sequence',
  requires: 'sequence',
  manifests: 'mapping',
  'manifests.helm': 'mapping',
  'manifests.helm.releases': 'sequence',
  'manifests.kustomize': 'mapping',
  deploy: 'mapping',
  'deploy.helm': 'mapping',
  'deploy.helm.releases': 'sequence',
} as const;

function declarePipeline(context: Context, config: Config, names: readonly string[]): PipelinePart[] {
  const profileNamed = (name: string): YamlNode | [] =>
    itemsAt(config.root, 'profiles').findLast((profile) => stringAt(profile, 'name') === name) ?? [];
  const applied = applyProfiles(config.root, names.flatMap(profileNamed));
  if ('failedPatch' in applied) {
    const reason =
      'This patch does not apply. Correct its path; or if it needs another profile first, silence this line.';
    return [declareGap(config, 'patch', outOfReach(config, applied.failedPatch, reason))];
  }
  const { root } = applied;
  const pipeline = { ...config, root, folder: findWorkingFolder(context, config.file, root) };
  const kpt = 'mergelint runs no kpt function. To check the result, pipe `skaffold render` to `mergelint check -`.';
  const toKpt = (node: YamlNode): Problem => outOfReach(config, node, kpt, 'transform');
  const transforms = listItems(root, ['manifests.transform']).slice(0, 1).map(toKpt);
  const parts = [declareReleases, declareOverlays, declareManifests].flatMap((declare) => declare(context, pipeline));
  return [
    ...parts.map((part) => ({ ...part, problems: [...part.problems, ...transforms] })),
    ...listItems(root, ['manifests.kpt', 'deploy.kpt.dir']).map((node) => declareGap(config, 'kpt', toKpt(node))),
    ...findMistypedFields(config, root, FIELD_TYPES).map((problem) => declareGap(config, 'config', problem)),
  ];
}

/** Something that a config deploys, of which nothing can be rendered. */
function declareGap({ name, file }: Config, localId: string, problem: Problem): PipelinePart {
  return {
    name: name || basename(dirname(file)),
    localId,
    declaredAt: problem.at,
    source: NO_MANIFESTS,
    deploy: {},
    problems: [problem],
  };
}
