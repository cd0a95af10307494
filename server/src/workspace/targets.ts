import { basename, dirname, join, resolve } from 'pathe';
import { KUSTOMIZATION_NAMES } from '../kustomize/kustomization';
import type { HelmCacheFolder } from '../base/host';
import { isInside } from '../base/paths';
import { startOfFile, type SourceSpan } from '../base/span';
import { CHART_FILE, chartOwning, isChartArchive, isPartOfChart, valuesFilesOf } from '../helm/chart/layout';
import { factsOf } from './scan';
import type { Inventory } from './inventory';
import { locateChart } from '../remote/locate-chart';
import { SETTINGS_FILE, type ReleaseSettings } from '../settings/schema';
import { settingsFor, type SettingsSources } from '../settings/settings-in-force';

/** One thing to check. A finding that several targets share is merged afterwards. */
export type Target = ManifestTarget | ChartTarget | OverlayTarget | SearchTarget;

export interface ManifestTarget {
  readonly kind: 'manifest';
  readonly file: string;
  /** Set where the text was handed over as a manifest, so that any syntax error in it counts. */
  readonly mustParse?: boolean;
}

export interface OverlayTarget {
  readonly kind: 'overlay';
  /** The kustomization file. */
  readonly file: string;
}

/** What `-f` and `--set` say. */
export interface ChartValues {
  readonly valuesFiles: readonly string[];
  readonly set: readonly string[];
}

/** One render of a chart. */
export interface ChartTarget extends ChartValues {
  readonly kind: 'chart';
  /** A folder or an archive; undefined where the settings name a chart that is not here. */
  readonly chart: string | undefined;
  /** Where to say something about the render as a whole. */
  readonly home: SourceSpan;
  /** The file whose settings apply. */
  readonly file: string;
  readonly release?: ReleaseSettings;
}

/** The search for repeats that a chart's own switches can produce, and the values that it starts from. */
export interface SearchTarget extends ChartValues {
  readonly kind: 'search';
  readonly chart: string;
  /** Its `Chart.yaml`. */
  readonly file: string;
}

export interface Discovery extends SettingsSources {
  readonly inventory: Inventory;
  readonly helmCacheFolder: HelmCacheFolder;
  /** The paths that the user named. `exclude` does not hide them, and a subchart among them stands alone. */
  readonly named?: ReadonlySet<string>;
  /** Lets other work run. It throws where the result is no longer wanted. */
  pause(): Promise<void>;
  /** The values that the user chose for a chart, in place of those found beside it. */
  chosenValues?(chart: string): ChartValues | undefined;
}

export function idOf(target: Target): string {
  if (target.kind === 'search') return `search ${JSON.stringify([target.chart, target.valuesFiles, target.set])}`;
  if (target.kind !== 'chart') return `${target.kind} ${target.file}`;
  return `chart ${JSON.stringify([target.chart, target.valuesFiles, target.set, target.release, target.home])}`;
}

/** What must be checked for some files to have been checked. Throws `BadSettings`. */
export async function targetsOf(discovery: Discovery, files: readonly string[]): Promise<Target[]> {
  const targets = new Map<string, Target>();
  const charts = new Set<string>();
  const kustomizations = new Set<string>();
  const add = (found: readonly Target[]): void => found.forEach((target) => targets.set(idOf(target), target));
  for (const file of files) {
    await discovery.pause();
    if (!discovery.named?.has(file) && settingsFor(discovery, file).isExcluded) continue;
    const stacks = stackTargets(discovery, file);
    const chart = chartOwning(discovery.files, file, discovery.named);
    const patchers = discovery.inventory.patchersOf(file);
    add(stacks);
    add(releaseTargets(discovery, file));
    if (chart !== undefined) charts.add(chart);
    else if (isKustomization(discovery, file)) kustomizations.add(file);
    else if (patchers.length > 0) patchers.forEach((patcher) => kustomizations.add(patcher));
    else if (stacks.length === 0 && basename(file) !== SETTINGS_FILE) add([{ kind: 'manifest', file }]);
  }
  for (const chart of charts) add(chartTargets(discovery, chart));
  add(overlayTargets(discovery, kustomizations));
  return [...targets.values()];
}

/** One for each chart folder among some targets. They are kept apart, since only a check pays for them. */
export function searchTargetsOf(discovery: Discovery, targets: readonly Target[]): SearchTarget[] {
  const charts = new Set(targets.flatMap((target) => (target.kind === 'chart' ? (target.chart ?? []) : [])));
  return [...charts].flatMap((chart) => {
    const file = join(chart, CHART_FILE);
    if (isChartArchive(chart) || settingsFor(discovery, file).rules['duplicate-when-enabled'] === 'off') return [];
    const { valuesFiles = [], set = [] } = discovery.chosenValues?.(chart) ?? {};
    return { kind: 'search', chart, file, valuesFiles, set };
  });
}

export function chartTarget(chart: string, { valuesFiles, set }: ChartValues): ChartTarget {
  const chartFile = isChartArchive(chart) ? chart : join(chart, CHART_FILE);
  return {
    kind: 'chart',
    chart,
    valuesFiles,
    set,
    home: startOfFile(chartFile),
    file: valuesFiles.at(-1) ?? chartFile,
  };
}

function chartTargets(discovery: Discovery, chart: string): ChartTarget[] {
  const chosen = discovery.chosenValues?.(chart);
  if (chosen) return [chartTarget(chart, chosen)];
  const found = valuesFilesOf(discovery.files, chart).filter((file) => !settingsFor(discovery, file).isExcluded);
  return [[], ...found.map((file) => [file])].map((valuesFiles) => chartTarget(chart, { valuesFiles, set: [] }));
}

/** The stacks of the settings that a file has a part in. */
function stackTargets(discovery: Discovery, file: string): ChartTarget[] {
  const inForce = settingsFor(discovery, file);
  return inForce.layers.flatMap(({ settings, folder }) =>
    (settings.stacks ?? []).flatMap(({ chart: reference, version, values = [], set = [], ...release }, index) => {
      const valuesFiles = values.map((path) => resolve(folder, path));
      const written = settings === inForce.file?.settings ? inForce.file : undefined;
      const chart = locateChart(discovery, { chart: reference, version, folder });
      const isInChart = chart !== undefined && isInside(chart, file) && isPartOfChart(chart, file);
      if (!valuesFiles.includes(file) && file !== written?.file && !isInChart) return [];
      const chosen = chart === undefined ? undefined : discovery.chosenValues?.(chart);
      if (chart !== undefined && chosen) return [chartTarget(chart, chosen)];
      const main = valuesFiles.at(-1) ?? written?.file ?? file;
      const home = written?.placeOf(['stacks', index, 'chart']) ?? startOfFile(main);
      return [{ kind: 'chart' as const, chart, valuesFiles, set, release, home, file: main }];
    }),
  );
}

/** A values file meets its chart in the GitOps object that names both. A template or a patch is no whole object. */
function releaseTargets(discovery: Discovery, valuesFile: string): ManifestTarget[] {
  const { files, inventory } = discovery;
  return inventory
    .releasersOf(valuesFile)
    .filter((file) => chartOwning(files, file) === undefined && inventory.patchersOf(file).length === 0)
    .filter((file) => !settingsFor(discovery, file).isExcluded)
    .map((file) => ({ kind: 'manifest', file }));
}

function isKustomization({ documents, files }: Discovery, file: string): boolean {
  return KUSTOMIZATION_NAMES.includes(basename(file)) && factsOf(documents, files, file).kustomization !== undefined;
}

/** Builds only those that no other of them includes. A component is built through what uses it. */
function overlayTargets({ inventory }: Discovery, kustomizations: Set<string>): OverlayTarget[] {
  const isComponent = (file: string): boolean => inventory.facts.get(file)?.kustomization?.isComponent === true;
  for (const file of kustomizations) {
    if (isComponent(file)) inventory.includersOf(dirname(file)).forEach((includer) => kustomizations.add(includer));
  }
  const isIncluded = (file: string): boolean => {
    const above = inventory.allIncludersOf(dirname(file));
    // One that includes itself is built, so that kustomize can name the cycle.
    return !above.includes(file) && above.some((includer) => kustomizations.has(includer) && !isComponent(includer));
  };
  return [...kustomizations]
    .filter((file) => !isComponent(file) && !isIncluded(file))
    .map((file) => ({ kind: 'overlay', file }));
}
