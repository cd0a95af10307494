import { groupOf, type Resource } from '../../../kube/resource';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import type { Adapter } from '../adapter';
import { declareApplication } from './application';
import { SKIP_MARKER } from './directory';
import { declareApplicationSet } from './set/declare';
import { applySyncOptions } from './sync-options';

const GROUP = 'argoproj.io';

export const argocd: Adapter = {
  declaringKinds: ['Application', 'ApplicationSet'].map((kind) => ({ group: GROUP, kind, deploys: 'anything' })),
  markers: [SKIP_MARKER],
  declare,
  overrideDeploy: applySyncOptions,
};

function declare(context: Context, resource: Resource): Declaration[] {
  if (groupOf(resource.apiVersion) !== GROUP) return [];
  if (resource.kind === 'Application') return declareApplication(context, resource);
  return resource.kind === 'ApplicationSet' ? declareApplicationSet(context, resource) : [];
}
