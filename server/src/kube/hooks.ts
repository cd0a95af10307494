import { fieldOf, scalarAt } from '../syntax/yaml/tree';
import type { Deploy } from './deploy';
import type { Resource } from './resource';

export type HookHandling = 'updated' | 'recreated' | 'never-applied';

const ARGO_HOOK = 'argocd.argoproj.io/hook';
const HELM_HOOK = 'helm.sh/hook';

/** Both tools' names for when Argo CD runs a hook. It has no equivalent of Helm's test and rollback hooks. */
const SYNC_EVENTS = [
  'PreSync',
  'Sync',
  'PostSync',
  'SyncFail',
  'pre-install',
  'pre-upgrade',
  'post-install',
  'post-upgrade',
];
const DELETE_EVENTS = ['PreDelete', 'PostDelete', 'pre-delete', 'post-delete'];

/** What a deploy does with the former version of an object. One that is not a hook is updated. */
export function hookHandling(resource: Resource, tool: Deploy['tool']): HookHandling {
  if (tool === 'helm' || tool === 'flux-helm') return hasAnnotation(resource, HELM_HOOK) ? 'recreated' : 'updated';
  const isArgo = tool === 'argo-cd' || (tool === undefined && hasAnnotation(resource, ARGO_HOOK));
  if (!isArgo || !isArgoHook(resource)) return 'updated';
  const events = listArgoEvents(resource);
  if (events.some((event) => SYNC_EVENTS.includes(event))) return mayFindFormerHook(resource) ? 'updated' : 'recreated';
  return events.some((event) => DELETE_EVENTS.includes(event)) ? 'recreated' : 'never-applied';
}

/** Whether an object is marked as a hook of either tool. */
export function isHook(resource: Resource): boolean {
  return hasAnnotation(resource, HELM_HOOK) || hasAnnotation(resource, ARGO_HOOK);
}

/** Whether Argo CD takes an object for a hook, which it leaves out of the application's diff. */
export function isArgoHook(resource: Resource): boolean {
  if (hasAnnotation(resource, ARGO_HOOK)) return true;
  return hasAnnotation(resource, HELM_HOOK) && readAnnotation(resource, HELM_HOOK).join() !== 'crd-install';
}

/** Helm's annotation counts only where Argo CD's own names nothing that it knows. */
function listArgoEvents(resource: Resource): string[] {
  const own = readAnnotation(resource, ARGO_HOOK);
  const isKnown = own.some((event) => [...SYNC_EVENTS, ...DELETE_EVENTS, 'Skip'].includes(event));
  return isKnown ? own : readAnnotation(resource, HELM_HOOK);
}

/** Whether the object of an earlier sync may still be there when Argo CD applies the hook. */
function mayFindFormerHook(resource: Resource): boolean {
  if (!fieldOf(resource.root, 'metadata', 'name')) return false;
  const states = (argoPolicy: string, helmPolicy: string): boolean =>
    readAnnotation(resource, `${ARGO_HOOK}-delete-policy`).includes(argoPolicy) ||
    readAnnotation(resource, `${HELM_HOOK}-delete-policy`).includes(helmPolicy);
  if (states('BeforeHookCreation', 'before-hook-creation')) return false;
  // With neither, `BeforeHookCreation` is the default. With both, every run deletes its own object.
  return states('HookSucceeded', 'hook-succeeded') !== states('HookFailed', 'hook-failed');
}

function hasAnnotation({ root }: Resource, name: string): boolean {
  return fieldOf(root, 'metadata', 'annotations', name) !== undefined;
}

/** The items of a comma-separated annotation. */
function readAnnotation({ root }: Resource, name: string): string[] {
  const text = String(scalarAt(root, 'metadata', 'annotations', name) ?? '');
  return text.split(',').map((item) => item.trim());
}
