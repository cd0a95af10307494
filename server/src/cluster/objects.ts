import type { Origin } from '../base/origin';
import { textAt, type DataMap } from '../kube/data';
import { sourceComment } from '../kube/helm-output';
import { resourcesIn, type Resource, type TracedDocument } from '../kube/resource';
import { parseWithoutPlaces, treeOf } from '../syntax/yaml/placeless';
import { splitDocuments } from '../syntax/yaml/split';
import type { ReleaseRecord } from './releases';

/** What was read from a cluster stands on no line of any file. */
const NOWHERE: Origin = { file: '', start: 0, end: 0, precision: 'unknown', ownership: 0 };

/** Undefined for data with no `apiVersion` or `kind`. */
export function asResource(data: DataMap, more?: Pick<TracedDocument, 'released'>): Resource | undefined {
  return resourcesIn({ document: { text: '', root: treeOf(data), faults: [] }, originOf: () => NOWHERE, ...more })[0];
}

export interface ReleasedObject {
  readonly resource: Resource;
  /** When it runs, if it is a hook. */
  readonly events?: readonly string[];
}

/** The objects and hooks of a release, and how many of its documents could not be read. */
export async function listReleased(record: ReleaseRecord): Promise<{ objects: ReleasedObject[]; faulty: number }> {
  const objects: ReleasedObject[] = [];
  let faulty = 0;
  for (const { manifest, template, events } of [
    { ...record, template: undefined, events: undefined },
    ...record.hooks,
  ]) {
    for (const { text } of splitDocuments(manifest)) {
      const document = await parseWithoutPlaces(text);
      const source = { document, template: template ?? sourceComment(text) ?? '', originOf: () => NOWHERE };
      if (document.faults.length > 0) faulty++;
      else for (const resource of resourcesIn(source)) objects.push({ resource, events });
    }
  }
  return { objects, faulty };
}

/** What deploys a live object, as far as its labels and annotations say. */
export type Owner =
  | { readonly tool: 'helm' | 'flux-helm' | 'flux-kustomize'; readonly name: string; readonly namespace: string }
  | { readonly tool: 'argo-cd'; readonly name: string; readonly namespace?: undefined };

/** `deployer` is the name of the field manager that deploys it. */
export function findOwner(object: DataMap, deployer: string | undefined): Owner | undefined {
  const label = (name: string): string | undefined => textAt(object, 'metadata', 'labels', name);
  const annotation = (name: string): string | undefined => textAt(object, 'metadata', 'annotations', name);
  // Charts write the label too, so it counts only where Argo CD has written the object.
  const tracked = annotation('argocd.argoproj.io/tracking-id')?.split(':')[0];
  const application = tracked ?? (deployer?.startsWith('argocd') ? label('app.kubernetes.io/instance') : undefined);
  if (application) return { tool: 'argo-cd', name: application.replace('_', '/') };
  const release = annotation('meta.helm.sh/release-name');
  if (release) {
    const tool = label('helm.toolkit.fluxcd.io/name') ? 'flux-helm' : 'helm';
    return { tool, name: release, namespace: annotation('meta.helm.sh/release-namespace') ?? '' };
  }
  const name = label('kustomize.toolkit.fluxcd.io/name');
  const namespace = label('kustomize.toolkit.fluxcd.io/namespace') ?? '';
  return name ? { tool: 'flux-kustomize', name, namespace } : undefined;
}
