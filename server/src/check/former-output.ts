import { LRUCache } from 'lru-cache';
import { EditedFiles } from '../base/edited-files';
import type { Files } from '../base/files';
import { groupBy } from '../base/group';
import type { Problem } from '../base/problem';
import { upgradeRendering } from '../deployment/chart';
import type { Context } from '../deployment/context';
import type { Declaration } from '../deployment/deployment';
import { resolveDeploy } from '../deployment/method';
import { restoreValues } from '../deployment/omitted-values';
import { renderDeployment } from '../deployment/render';
import { kindAndNameOf, listRemotes, type Rendering } from '../deployment/rendering';
import type { Deploy } from '../kube/deploy';
import type { Resource } from '../kube/resource';
import type { RemoteUse } from '../remote/source';
import { BadSettings } from '../settings/file';
import type { Baseline, FormerDeployment } from './baseline';

export interface FormerObject {
  readonly resource: Resource;
  readonly rendering: Rendering;
  /** The view that it was rendered from, where that is not today's. */
  readonly files?: Files;
  deploy(): Deploy;
}

/** A deployment's objects at a baseline, by kind and name. */
export interface FormerOutput {
  readonly installed: ReadonlyMap<string, readonly FormerObject[]>;
  /** Those that an upgrade renders otherwise. */
  readonly upgraded: ReadonlyMap<string, readonly FormerObject[]>;
  readonly problems: readonly Problem[];
  readonly remotes: readonly RemoteUse[];
}

/** Enough for the renders of the chart that is being typed in. */
const KEPT_RENDERS = 32;
const outputsByBaseline = new WeakMap<Baseline, LRUCache<Declaration, FormerOutput>>();

export async function renderFormer(former: FormerDeployment, declaration: Declaration): Promise<FormerOutput> {
  const outputs = outputsByBaseline.get(former.baseline) ?? new LRUCache({ max: KEPT_RENDERS });
  outputsByBaseline.set(former.baseline, outputs);
  const output = outputs.get(declaration) ?? (await render(former.context, await restoreValues(declaration)));
  outputs.set(declaration, output);
  return output;
}

async function render(context: Context, declaration: Declaration): Promise<FormerOutput> {
  try {
    const { renderings, problems } = await renderDeployment(context, declaration);
    const index = (some: readonly Rendering[]): FormerOutput['installed'] =>
      groupBy(
        some.flatMap((rendering) => {
          const deployOf = resolveDeploy(context, declaration, rendering);
          const objects = rendering.from.kind === 'values' ? [] : rendering.resources;
          return objects.map((resource) => ({
            resource,
            rendering,
            files: context.files,
            deploy: () => deployOf(resource),
          }));
        }),
        ({ resource }) => kindAndNameOf(resource),
      );
    const upgrades = renderings.flatMap((rendering) => upgradeRendering(context, declaration, rendering) ?? []);
    return {
      installed: index(renderings),
      upgraded: index(upgrades),
      problems,
      remotes: listRemotes(declaration, renderings),
    };
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    // Settings that were bad then are not a fault of today's files.
    return render({ ...context, files: new EditedFiles(context.files, [[error.at.file, undefined]]) }, declaration);
  }
}
