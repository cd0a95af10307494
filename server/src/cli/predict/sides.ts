import { dirname, relative } from 'pathe';
import { groupBy } from '../../base/group';
import type { Host } from '../../base/host';
import { isInside } from '../../base/paths';
import type { Finding } from '../../check/finding';
import { notChecked } from '../../check/wording';
import { upgradeRendering } from '../../deployment/chart';
import type { Caches, Context } from '../../deployment/context';
import {
  mainFileOf,
  needsKustomize,
  valuesFilesIn,
  type ChartValues,
  type Declaration,
  type Deployment,
} from '../../deployment/deployment';
import { restoreValues } from '../../deployment/omitted-values';
import { renderDeployment } from '../../deployment/render';
import { identityOf, objectsIn, type Rendering } from '../../deployment/rendering';
import { declareChart } from '../../deployment/tools/helm/helm';
import { chartOwning } from '../../helm/chart/layout';
import type { Resource } from '../../kube/resource';
import type { ReleaseSettings } from '../../settings/schema';
import { merged, settingsFor } from '../../settings/settings-in-force';
import { stringAt } from '../../syntax/yaml/tree';
import type { Workspace } from '../../workspace/report';
import { selectByDeclaration } from '../../workspace/selection';
import { existingPath, openWorkspaces, type Selection } from '../selection';

/** One version of what is deployed: a path, or the text of standard input. */
export type PredictInput = { readonly path: string } | { readonly input: string };

export interface SideOptions extends Partial<ChartValues>, Pick<Selection, 'method' | 'deployedWith' | 'usesCache'> {
  readonly release?: ReleaseSettings;
}

export interface SideObject {
  readonly context: Context;
  readonly deployment: Declaration;
  readonly rendering: Rendering;
  readonly resource: Resource;
  /** The same object as `helm upgrade` renders it, where that differs. */
  readonly onUpgrade?: Resource;
  /** Tells copies of one object apart: where its deployment lies within the version. */
  readonly place: string;
}

interface Side {
  readonly objects: readonly SideObject[];
  /** What could not be read or rendered. */
  readonly problems: readonly Finding[];
  readonly hasChart: boolean;
}

/** The objects of one version. A chart takes its release from `guessed` where nothing states one. */
export async function readSide(
  host: Host,
  caches: Caches,
  version: PredictInput,
  options: SideOptions,
  guessed?: ReleaseSettings,
): Promise<Side> {
  const { method, deployedWith, usesCache } = options;
  const source = 'path' in version ? { paths: [version.path] } : { paths: [], input: version.input };
  const [workspace] = await openWorkspaces(host, caches, { ...source, method, deployedWith, usesCache });
  const { context } = workspace.worklist;
  const [named = ''] = workspace.scope.paths;
  const folder = host.disk.kind(named) === 'folder' ? named : dirname(named);
  const values = {
    valuesFiles: (options.valuesFiles ?? []).map((path) => existingPath(host, path)),
    set: options.set ?? [],
  };

  const listed = await Promise.all((await listDeployed(workspace, named, values)).map(restoreValues));
  workspace.cache?.save('part');
  const deployments = listed.map((deployment): Declaration => {
    const { source: own, tool } = deployment;
    if (own.kind === 'manifests')
      return own.files[0] === named ? { ...deployment, source: { ...own, mustParse: true } } : deployment;
    if (tool !== 'helm') return deployment;
    const release = merged([guessed, settingsFor(context, mainFileOf(deployment)).helm, own.release, options.release]);
    return { ...deployment, source: { ...own, release, alternatives: undefined, mayLackValues: undefined } };
  });
  const rendered = [];
  for (const deployment of deployments) rendered.push({ deployment, ...(await renderDeployment(context, deployment)) });
  // The files of an overlay are deployed through it, unless it could not be built.
  const isBuilt = rendered.some(
    ({ deployment, renderings }) => needsKustomize(deployment) && objectsIn(renderings).length > 0,
  );
  const deployed = rendered.filter(
    ({ deployment: { source: own } }) => !(isBuilt && own.kind === 'manifests' && own.partOf),
  );
  return {
    objects: deployed.flatMap(({ deployment, renderings }) =>
      renderings.flatMap((rendering) => {
        if (rendering.from.kind === 'values') return [];
        const upgraded = groupBy(upgradeRendering(context, deployment, rendering)?.resources ?? [], identityOf);
        const place = `${relative(folder, rendering.file)}/${rendering.from.kind === 'chart' ? deployment.localId : ''}`;
        return rendering.resources.map((resource) => {
          const onUpgrade = upgraded.get(identityOf(resource))?.[0];
          return { context, deployment, rendering, resource, onUpgrade, place };
        });
      }),
    ),
    problems: deployed.flatMap(({ problems }) => problems.map((problem) => notChecked(context, '', problem))),
    hasChart: deployments.some(({ tool }) => tool === 'helm'),
  };
}

/** What the path itself holds or declares. `check` would add all else that reads it. */
async function listDeployed(
  { worklist, scope }: Workspace,
  named: string,
  values: ChartValues,
): Promise<Declaration[]> {
  await worklist.discoverAll(scope);
  const declared = selectByDeclaration(worklist.graph.nodes, scope);
  const items = worklist.listItems(scope).filter(({ task }) => task === 'check');
  const isPatch = !items.some(
    ({ deployment: { source } }) => source.kind === 'manifests' && source.files.includes(named),
  );
  const others = items.flatMap(({ id, deployment }): Deployment[] => {
    const { source, tool } = deployment;
    if (source.kind === 'chart') return tool !== 'helm' && declared.has(id) ? [deployment] : [];
    if (declared.has(id)) return [deployment];
    const files = source.files.filter((file) => scope.contains(file));
    const isNamed = (file: string): boolean =>
      scope.contains(file) || (isPatch && worklist.context.files.kind(named) === 'file');
    const kustomizations = source.kustomizations.filter(isNamed);
    return files.length + kustomizations.length > 0
      ? [{ ...deployment, source: { ...source, files, kustomizations } }]
      : [];
  });
  const charts = items
    .map(({ deployment }) => deployment)
    .filter(({ id, tool, source }) => source.kind === 'chart' && (tool === 'helm' || !declared.has(id)));
  const once = groupBy(others, ({ source, id }) =>
    source.kind === 'manifests' ? JSON.stringify([source.files, source.kustomizations]) : id,
  );
  return [...[...once.values()].map(([first]) => first), ...chooseRenders(worklist.context, charts, named, values)];
}

/** `check` tries each values file that lies beside a chart. A deploy uses those named, or the stacks, or none. */
function chooseRenders(
  context: Context,
  releases: readonly Deployment[],
  named: string,
  values: ChartValues,
): Declaration[] {
  const valuesFilesOf = ({ source }: Declaration): string[] => (source.kind === 'chart' ? valuesFilesIn(source) : []);
  return [...groupBy(releases, ({ source }) => (source.kind === 'chart' ? source.chart : undefined))].flatMap(
    ([chart, renders]) => {
      const withNamed = renders.filter((render) => valuesFilesOf(render).includes(named));
      const isNamed = chart !== undefined && (isInside(named, chart) || chartOwning(context.files, named) === chart);
      if (
        chart !== undefined &&
        (isNamed || withNamed.length > 0) &&
        values.valuesFiles.length + values.set.length > 0
      ) {
        const valuesFiles = [...(withNamed.length > 0 ? [named] : []), ...values.valuesFiles];
        return [declareChart(context, chart, { ...values, valuesFiles })];
      }
      const stacks = renders.filter(
        ({ tool, basis, declaredAt }) =>
          tool === 'helm' &&
          basis === 'declared' &&
          (isNamed || isInside(named, declaredAt.file) || withNamed.length > 0),
      );
      const defaults = isNamed ? [declareChart(context, chart, { valuesFiles: [], set: [] })] : [];
      const choices = [withNamed.filter((render) => stacks.includes(render)), withNamed, stacks, defaults];
      return choices.find((choice) => choice.length > 0) ?? [];
    },
  );
}

/** The release that live objects or Helm's output belong to, where all agree. A chart's names depend on it. */
export function guessRelease({ objects, hasChart }: Side): ReleaseSettings {
  const agreed = (...path: readonly string[]): string | undefined => {
    const stated = new Set(objects.flatMap(({ resource }) => stringAt(resource.root, 'metadata', ...path) ?? []));
    return stated.size === 1 && !hasChart ? [...stated][0] : undefined;
  };
  return {
    release: agreed('annotations', 'meta.helm.sh/release-name') ?? agreed('labels', 'app.kubernetes.io/instance'),
    namespace: agreed('annotations', 'meta.helm.sh/release-namespace') ?? agreed('namespace'),
  };
}
