import { dirname, relative } from 'pathe';
import type { Resource } from '../../kube/resource';
import { stringAt } from '../../syntax/yaml/tree';
import { groupBy } from '../../base/group';
import type { Host } from '../../base/host';
import type { ReleaseSettings } from '../../settings/schema';
import { merged, settingsFor } from '../../settings/settings-in-force';
import { chartTarget, type ChartTarget, type ChartValues } from '../../workspace/targets';
import type { Caches } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { notChecked } from '../../check/wording';
import { existingPath, planJobs, type Job, type Selection } from '../selection';
import { renderTarget } from '../../deployment/render';
import type { Rendering } from '../../deployment/rendering';

/** One version of what is deployed: a path, or the text of standard input. */
export type Version = { readonly path: string } | { readonly input: string };

export interface SideOptions extends Partial<ChartValues>, Pick<Selection, 'method' | 'deployedWith'> {
  readonly release?: ReleaseSettings;
}

export interface Placed extends Job {
  readonly rendering: Rendering;
  readonly resource: Resource;
  /** Tells copies of one object apart: where its target lies within the version. */
  readonly place: string;
}

interface Side {
  readonly objects: readonly Placed[];
  /** What could not be read or rendered. */
  readonly problems: readonly Finding[];
  readonly hasChart: boolean;
}

/** The objects of one version. A chart takes its release from `guessed` where nothing states one. */
export async function readSide(
  host: Host,
  caches: Caches,
  version: Version,
  options: SideOptions,
  guessed?: ReleaseSettings,
): Promise<Side> {
  const { method, deployedWith } = options;
  const source = 'path' in version ? { paths: [version.path] } : { paths: [], input: version.input };
  const planned = await planJobs(host, caches, { ...source, method, deployedWith });
  const named = 'path' in version ? existingPath(host, version.path) : host.workingFolder;
  const folder = host.disk.kind(named) === 'folder' ? named : dirname(named);
  const valuesFiles = (options.valuesFiles ?? []).map((path) => existingPath(host, path));
  const values = { valuesFiles, set: options.set ?? [] };

  const jobs = deployedJobs(planned, named, values).map(({ context, target }): Job => {
    if (target.kind === 'manifest' && target.file === named) return { context, target: { ...target, mustParse: true } };
    if (target.kind !== 'chart') return { context, target };
    const release = merged([guessed, settingsFor(context, target.file).helm, target.release, options.release]);
    return { context, target: { ...target, release } };
  });
  const rendered = [];
  for (const job of jobs) rendered.push({ ...job, renderings: await renderTarget(job.context, job.target) });
  // The files of an overlay are deployed through it, unless it could not be built.
  const isBuilt = rendered.some(({ target, renderings }) => target.kind === 'overlay' && renderings[0]?.resources[0]);
  const deployed = rendered.filter(
    ({ context, target }) => !isBuilt || context.inventory.includersOf(target.file).length === 0,
  );
  return {
    objects: deployed.flatMap(({ context, target, renderings }) =>
      renderings
        .filter(({ subject }) => subject.kind !== 'values')
        .flatMap((rendering) => {
          const place = `${relative(folder, target.file)}/${rendering.name}`;
          return rendering.resources.map((resource) => ({ context, target, rendering, resource, place }));
        }),
    ),
    problems: deployed.flatMap(({ context, renderings }) =>
      renderings.flatMap(({ problems }) => problems.map((problem) => notChecked(context, problem))),
    ),
    hasChart: jobs.some(({ target }) => target.kind === 'chart'),
  };
}

/** `check` tries each values file that lies beside a chart. A deploy uses those named, or the stacks, or none. */
function deployedJobs(jobs: readonly Job[], named: string, values: ChartValues): Job[] {
  const isChart = (job: Job): job is Job & { target: ChartTarget } => job.target.kind === 'chart';
  const ofCharts = [...groupBy(jobs.filter(isChart), ({ target }) => target.chart)].flatMap(([chart, renders]) => {
    const { context } = renders[0];
    const withNamed = renders.filter(({ target }) => target.valuesFiles.includes(named));
    if (chart !== undefined && values.valuesFiles.length + values.set.length > 0) {
      const valuesFiles = [...(withNamed.length > 0 ? [named] : []), ...values.valuesFiles];
      return [{ context, target: chartTarget(chart, { ...values, valuesFiles }) }];
    }
    const stacks = renders.filter(({ target }) => target.release);
    const defaults = renders.filter(({ target }) => target.valuesFiles.length === 0);
    const choices = [withNamed.filter((job) => stacks.includes(job)), withNamed, stacks, defaults];
    return choices.find((choice) => choice.length > 0) ?? [];
  });
  return [...jobs.filter((job) => !isChart(job)), ...ofCharts];
}

/** The release that live objects or Helm's output belong to, where all agree. A chart's names depend on it. */
export function releaseOf({ objects, hasChart }: Side): ReleaseSettings {
  const agreed = (...path: readonly string[]): string | undefined => {
    const stated = new Set(objects.flatMap(({ resource }) => stringAt(resource.root, 'metadata', ...path) ?? []));
    return stated.size === 1 && !hasChart ? [...stated][0] : undefined;
  };
  return {
    release: agreed('annotations', 'meta.helm.sh/release-name') ?? agreed('labels', 'app.kubernetes.io/instance'),
    namespace: agreed('annotations', 'meta.helm.sh/release-namespace') ?? agreed('namespace'),
  };
}
