import type { HelmRequest } from '../helm/request';
import { findRepositoryUrl } from '../remote/helm-cache';
import { locateRemote } from '../remote/locate';
import { chartInRepository, type RemoteUse } from '../remote/source';
import type { Context } from './context';

/** How a render finds the dependencies that are not under `charts/`. */
export interface DependencyFinder extends Pick<HelmRequest, 'findChart' | 'findDownloaded'> {
  /** Those of a remote repository that the render has asked for. */
  listRemotes(): RemoteUse[];
}

export function createDependencyFinder(context: Context): DependencyFinder {
  const remotes = new Map<string, readonly RemoteUse[]>();
  return {
    findChart: (name, near) => context.inventory.findChart(context, name, near),
    findDownloaded({ name, repository, version, at }) {
      const alias = /^(?:@|alias:)(.+)/.exec(repository)?.[1];
      const url = alias === undefined ? repository : findRepositoryUrl(context, alias);
      if (!url || !/^(https?|oci):\/\//.test(url)) return undefined;
      const location = locateRemote(context, chartInRepository(url, name, version), at);
      remotes.set(`${at.file} ${at.start}`, location.remotes);
      return { path: location.path };
    },
    listRemotes: () => [...remotes.values()].flat(),
  };
}
