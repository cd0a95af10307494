import { holdsUnknown } from '../../../base/unknown';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, stringAt, type Mapping, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import { declaredBy } from '../declaring-object';
import { unavailable, type DeclaredSource } from './declared-source';
import { readSource } from './source';
import { methodOfSyncOptions } from './sync-options';

/** A deployment for each source of an Application. `common` says how they are named, and where they are declared. */
export function declareApplication(
  context: Context,
  application: Resource,
  common = declaredBy(application),
): Declaration[] {
  const options = itemsAt(application.root, 'spec', 'syncPolicy', 'syncOptions').flatMap(
    (item) => stringAt(item) ?? [],
  );
  const method = options.some(holdsUnknown) ? undefined : methodOfSyncOptions(options, 'client-side');
  const name = holdsUnknown(application.name) ? undefined : application.name;
  const declared = listSources(application.root).map((root) =>
    readSource(context, application, { ...application, root }),
  );
  const reason = 'This object has no `source` or `sources`, so what it deploys is not known. Add one.';
  const noSource: DeclaredSource = unavailable({ at: common.declaredAt, kind: 'out-of-reach', reason });
  return (declared.length > 0 ? declared : [noSource]).map((each, index) => ({
    ...common,
    ...each,
    localId: index === 0 ? common.localId : `${common.localId}/${index + 1}`,
    tool: 'argocd',
    deploy: { tool: 'argo-cd', method, application: name },
  }));
}

/** One with only a `ref` lends its files to the others, and deploys nothing. */
export function listSources(application: YamlNode | undefined): Mapping[] {
  const several = itemsAt(application, 'spec', 'sources');
  // A hydrator renders its dry source into a branch, which is then synced as it is.
  const single = fieldOf(application, 'spec', 'sourceHydrator', 'drySource') ?? fieldOf(application, 'spec', 'source');
  return (several.length > 0 ? several : [single])
    .filter((source) => source?.kind === 'mapping')
    .filter((source) => !fieldOf(source, 'ref') || stringAt(source, 'path') || fieldOf(source, 'chart'));
}
