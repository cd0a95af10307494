import { resourcesIn } from '../kube/resource';
import type { OverlayBuild } from '../kustomize/build';
import type { BuildRequest } from '../kustomize/request';
import type { RemoteUse } from '../remote/source';
import type { Context } from './context';
import type { Rendering } from './rendering';
import { tableFor } from './schema';

export interface Build extends OverlayBuild {
  /** The remote bases, files and charts that it met. */
  readonly remotes: readonly RemoteUse[];
}

/** `file` is the one whose settings apply. */
export async function buildOverlay(
  context: Context,
  file: string,
  source: BuildRequest['source'],
  additions?: BuildRequest['additions'],
): Promise<Build> {
  const request = { root: context.root, table: tableFor(context, file, []), source, additions };
  return { ...(await context.buildOverlay(context.files, request)), remotes: [] };
}

export function overlayRendering(context: Context, file: string, folder: string, build: Build): Rendering {
  const resources = build.documents.flatMap(resourcesIn);
  return {
    from: { kind: 'overlay', folder, text: build.isBuilt ? build.text : undefined },
    file,
    resources,
    problems: build.problems,
    remotes: build.remotes,
    table: tableFor(context, file, resources),
  };
}
