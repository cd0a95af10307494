import type { Problem } from '../../../base/problem';
import { groupOf, type Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, stringAt } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import type { Adapter } from '../adapter';
import { declaredBy } from '../declaring-object';
import { mayChangeOptions, readTemplateSource } from './application-set';
import { SKIP_MARKER } from './directory';
import { unavailable, type DeclaredSource } from './declared-source';
import { readSource } from './source';
import { applySyncOptions, methodOfSyncOptions } from './sync-options';

const GROUP = 'argoproj.io';
const KINDS = ['Application', 'ApplicationSet'];

export const argocd: Adapter = {
  declaringKinds: KINDS.map((kind) => ({ group: GROUP, kind, deploys: 'anything' })),
  markers: [SKIP_MARKER],
  declare,
  overrideDeploy: applySyncOptions,
};

/** A deployment for each source of an Application, or of an ApplicationSet's template. */
function declare(context: Context, resource: Resource): Declaration[] {
  if (groupOf(resource.apiVersion) !== GROUP || !KINDS.includes(resource.kind)) return [];
  const isSet = resource.kind === 'ApplicationSet';
  const application = isSet ? fieldOf(resource.root, 'spec', 'template') : resource.root;
  const options = fieldOf(application, 'spec', 'syncPolicy', 'syncOptions');
  const stated = itemsAt(options).flatMap((item) => stringAt(item) ?? []);
  const method = isSet && mayChangeOptions(resource, options) ? undefined : methodOfSyncOptions(stated, 'client-side');
  const several = itemsAt(application, 'spec', 'sources');
  const sources = (several.length > 0 ? several : [fieldOf(application, 'spec', 'source') ?? []].flat()).filter(
    // One with only a `ref` lends its files to the others.
    (source) => !fieldOf(source, 'ref') || fieldOf(source, 'path') || fieldOf(source, 'chart'),
  );
  const common = declaredBy(resource);
  const declared = sources
    .filter((each) => each.kind === 'mapping')
    .map((source) => {
      const own =
        application?.kind === 'mapping'
          ? { ...resource, root: application, name: stringAt(application, 'metadata', 'name') ?? '' }
          : resource;
      const read = (): DeclaredSource => readSource(context, own, { ...own, root: source });
      return isSet ? readTemplateSource(resource, source, read) : read();
    });
  const noSource: Problem = {
    at: common.declaredAt,
    kind: 'out-of-reach',
    reason: 'This object has no `source` or `sources`, so what it deploys is not known. Add one.',
  };
  return (declared.length > 0 ? declared : [unavailable(noSource)]).map((each, index) => ({
    ...common,
    ...each,
    localId: index === 0 ? common.localId : `${common.localId}/${index + 1}`,
    tool: 'argocd',
    deploy: { tool: 'argo-cd', method, application: isSet ? undefined : resource.name },
  }));
}
