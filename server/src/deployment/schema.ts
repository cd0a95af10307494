import { resolve } from 'pathe';
import { mayDefine, resourcesIn, type Resource } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import type { CrdDocuments } from '../helm/chart/crds';
import { traceToFile } from '../kube/manifest';
import { filesBelow } from '../base/files';
import { crdAmong, tableWith } from './crds';
import { settingsFor } from '../settings/settings-in-force';
import { textOf, type Context } from './context';

/** The keyed lists as seen from one file: by the CRDs that come with it, then the repository's, then the settings'. */
export function tableFor(
  context: Context,
  file: string,
  own: readonly Resource[],
  chartCrds: CrdDocuments = () => [],
): SchemaTable {
  return tableWith(
    (group, kind) =>
      crdAmong(own, group, kind) ??
      context.inventory.findCrd(context, group, kind, file) ??
      crdAmong(chartCrds(group, kind).flatMap(resourcesIn), group, kind) ??
      crdAmong(crdsOfSettings(context, file, group, kind), group, kind),
  );
}

function crdsOfSettings(context: Context, near: string, group: string, kind: string): Resource[] {
  const { files, documents } = context;
  return settingsFor(context, near)
    .layers.flatMap(({ settings, folder }) =>
      (settings.crds ?? []).flatMap((path) => filesBelow(files, resolve(folder, path))),
    )
    .filter((file) => /\.(ya?ml|json)$/.test(file))
    .flatMap((file) =>
      documents
        .parseWhere(textOf(context, file), mayDefine(group, kind))
        .flatMap((placed) => resourcesIn(traceToFile(file, placed))),
    );
}
