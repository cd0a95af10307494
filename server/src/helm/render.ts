import type { TracedDocument } from '../kube/resource';
import { UnreadableFile, type Files } from '../base/files';
import type { Origin } from '../base/origin';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import type { YamlNode } from '../syntax/yaml/tree';
import type { HelmCache } from './cache';
import { readCrds, type CrdDocuments } from './chart/crds';
import { listDisabledFolders, resolveDependencies, withImports } from './chart/enable';
import { checkInstallable } from './chart/installable';
import { chartsIn, loadChart, type Chart } from './chart/load';
import { absentPaths } from './chart/unvendored';
import { executeTemplates } from './execute';
import { withBudget } from './go/budget';
import { Failure } from './go/failure';
import type { Dict } from './go/value';
import { IdleReadSearch } from './idle/search';
import type { HelmRequest } from './request';
import { Stop } from './stop';
import { coalesce } from './values/coalesce';
import { readUserValues } from './values/layers';
import { withValueAt } from './values/paths';
import { findSchemaViolation } from './values/schema';

export { HelmCache } from './cache';
export { archivedText } from './chart/archived-files';
export { printManifests } from './manifests';
export type { HelmRequest, ValuesLayer } from './request';

export interface HelmDocument extends TracedDocument {
  /** As in `# Source:`. */
  readonly templatePath: string;
  /** Where the character at an offset of the document's text comes from. */
  originAt(offset: number): Origin;
  conditionsOf(node: YamlNode): { readonly value: string; readonly text: string }[];
  hasOwnSwitch(node: YamlNode, other: YamlNode): boolean;
}

export interface HelmRender {
  /** In the order in which `helm template` prints them, hooks included. */
  readonly documents: readonly HelmDocument[];
  /** From `crds/` of the chart and its enabled subcharts. */
  readonly crds: CrdDocuments;
  /** The path of the values of each enabled dependency that is not available, such as `db` or `app.db`. */
  readonly absent: readonly string[];
  /** The folders of the subcharts that conditions or tags turned off, unless another alias of one is on. */
  readonly disabled: readonly string[];
  /** Whether a template read `.Release.IsUpgrade` or `.IsInstall`, so that `isUpgrade` may change the result. */
  readonly dependsOnUpgrade: boolean;
  readonly problems: readonly Problem[];
  /** Unset where the chart or its values could not be read. */
  readonly prepared?: PreparedChart;
}

export interface PreparedChart {
  /** With every subchart, enabled or not. */
  readonly loaded: Chart;
  /** With the enabled subcharts. */
  readonly chart: Chart;
  readonly userValues: Dict;
  /** Coalesced. */
  readonly values: Dict;
}

const EMPTY_RENDER: HelmRender = {
  documents: [],
  crds: () => [],
  absent: [],
  disabled: [],
  dependsOnUpgrade: false,
  problems: [],
};

/**
 * Renders a chart as `helm template` does. Whatever is wrong with the chart or its values is a problem in the result;
 * only a malformed request throws, with `UsageError`. Each call reads through `files` all that it depends on.
 */
export function renderChart(cache: HelmCache, files: Files, request: HelmRequest): HelmRender {
  return runWithinBudget(
    files,
    request,
    (): HelmRender => {
      const prepared = prepare(cache, files, request);
      const { loaded, chart, values } = prepared;
      const violation = request.mode === 'strict' ? findSchemaViolation(chart, values) : undefined;
      if (violation) throw new Stop(violation);
      if (chart.metadata.isLibrary) return EMPTY_RENDER;
      const crds = readCrds(cache.documents, chart);
      return {
        ...executeTemplates(cache, chart, values, request),
        absent: absentPaths(chart),
        disabled: listDisabledFolders(loaded, chart),
        crds,
        prepared,
      };
    },
    (problem) => ({ ...EMPTY_RENDER, problems: [problem] }),
  );
}

/** Why the `values.schema.json` of the chart or of a subchart refuses the request's values, if it does. */
export function checkValuesSchema(cache: HelmCache, files: Files, request: HelmRequest): Problem | undefined {
  const check = (): Problem | undefined => {
    const { chart, values } = prepare(cache, files, request);
    return findSchemaViolation(chart, values);
  };
  return runWithinBudget(files, request, check, (problem) => problem);
}

/**
 * Whether template text that this render does not run may read the list or mapping at `path` in the values: a branch
 * that is not taken, a helper that only such a branch calls, or a disabled subchart. True where that cannot be told.
 */
export function isReadByIdleTemplate(
  cache: HelmCache,
  files: Files,
  request: HelmRequest,
  path: readonly string[],
): boolean {
  const search = (): boolean => {
    const { loaded, chart, userValues, values } = prepare(cache, files, request);
    const mayRead = (key: string): boolean => path.includes(key) || path.includes('global');
    if (chartsIn(loaded).some(({ absent }) => absent.some(({ key }) => mayRead(key)))) return true;
    const enabled = new IdleReadSearch(cache, { chart, values }, request, path);
    if (enabled.templates.some((template) => enabled.findsRead(template, 'skipped-blocks'))) return true;
    if (chartsIn(chart).length === chartsIn(loaded).length) return false;

    const whole = withImports(loaded);
    const all = new IdleReadSearch(cache, { chart: whole, values: coalesce(whole, userValues, 'drop') }, request, path);
    const rendered = new Set(enabled.templates.map(({ name }) => name));
    return all.templates.some((template) => !rendered.has(template.name) && all.findsRead(template, 'whole-template'));
  };
  try {
    return runWithinBudget(files, request, search, () => true);
  } catch (error) {
    // Skipped code may recurse until the stack is full.
    if (error instanceof RangeError) return true;
    throw error;
  }
}

export function isRendered(source: TracedDocument): source is HelmDocument {
  return 'originAt' in source;
}

/** Throws `Stop`. */
export function prepare(cache: HelmCache, files: Files, request: HelmRequest): PreparedChart {
  const override = (values: Dict): Dict =>
    request.overrides?.reduce((each, { path, value }) => withValueAt(each, path, value), values) ?? values;
  // Before the defaults, since a value can turn a subchart on, and again over them.
  const userValues = override(readUserValues(cache, files, request.values));
  const loaded = loadChart(cache, files, request);
  if (request.mode === 'strict') checkInstallable(loaded, request);
  const chart = resolveDependencies(loaded, userValues);
  return { loaded, chart, userValues, values: override(coalesce(chart, userValues, 'drop')) };
}

/** Runs `work` within the budget of one render, and hands whatever stops it to `onStop`. */
export function runWithinBudget<Result>(
  files: Files,
  { chart }: HelmRequest,
  work: () => Result,
  onStop: (problem: Problem) => Result,
): Result {
  try {
    return withBudget(work);
  } catch (error) {
    if (error instanceof Stop) return onStop(error.problem);
    if (error instanceof UnreadableFile) return onStop(error.problem);
    if (!(error instanceof Failure)) throw error;
    const at = startOfFile(files.kind(chart) === 'file' ? chart : `${chart}/Chart.yaml`);
    return onStop({ kind: 'broken', at, reason: `The chart was not rendered, since ${error.message}.` });
  }
}
