import { basename, dirname } from 'pathe';
import type { Origin } from '../../base/origin';
import { quoted } from '../../base/quote';
import { touches, type SourceSpan } from '../../base/span';
import type { Context } from '../../deployment/context';
import type { Deployment } from '../../deployment/deployment';
import { listRenderedCharts, type RenderedChart } from '../../deployment/rendering';
import type { Chart } from '../../helm/chart/load';
import { Dict, isScalar, Text, type DictEntry } from '../../helm/go/value';
import type { PreparedChart } from '../../helm/render';
import { readUserValues } from '../../helm/values/layers';
import { entryAt, findPaths, originOfValue, type ValuePath } from '../../helm/values/paths';
import type { FileView } from '../session/session';

/** What one layer of values says at a path. */
export interface LayerEntry extends DictEntry {
  readonly isDefault: boolean;
  /** Of its key. `--set` has none. */
  readonly origin: Origin | undefined;
}

/** One value, as one deployment has it. */
export interface DeployedValue {
  readonly deployment: Deployment;
  readonly chart: RenderedChart['from'];
  readonly prepared: PreparedChart;
  readonly path: ValuePath;
  /** Those that set it, the weakest first. */
  readonly layers: readonly LayerEntry[];
  /** The one in the open file. */
  readonly own: LayerEntry & { readonly origin: SourceSpan };
}

interface Layer {
  readonly values: Dict;
  readonly isDefault: boolean;
}

/** The value whose key or scalar is written at an offset, in each deployment that reads it. */
export function findValuesAt({ file, context, inspections }: FileView, offset: number): DeployedValue[] {
  const isHere = (origin: Origin | undefined): boolean =>
    origin?.file === file && origin.precision === 'exact' && touches(origin, offset);
  // The lines of a block string have hovers of their own.
  const fits = ({ key, value }: DictEntry): boolean =>
    isHere(originOfValue(key)) ||
    (isScalar(value) && !String(value.value).includes('\n') && isHere(originOfValue(value)));
  return inspections.flatMap(({ job: { deployment }, renderings }) =>
    listRenderedCharts(deployment, renderings).flatMap(({ from: chart }): DeployedValue | [] => {
      const { prepared } = chart.render;
      if (!prepared || chart.request.isUpgrade) return [];
      const all = listLayers(context, chart, prepared);
      const paths = all.map(({ values }) => findPaths(values, fits)[0]);
      const index = paths.findLastIndex(Boolean);
      const path = paths[index];
      if (!path) return [];
      const entries = all.map(({ values, isDefault }) => {
        const entry = entryAt(values, path);
        return entry && { ...entry, isDefault, origin: originOfValue(entry.key) };
      });
      const own = entries[index];
      const layers = entries.filter((entry) => entry !== undefined);
      return own?.origin?.file === file
        ? { deployment, chart, prepared, path, layers, own: own as DeployedValue['own'] }
        : [];
    }),
  );
}

/** The default that the value in the open file goes over. */
export function defaultOf({ layers, own }: DeployedValue): LayerEntry | undefined {
  return layers.slice(0, layers.indexOf(own)).findLast(({ isDefault }) => isDefault);
}

/** Whether the templates see the value in the open file, or a mapping that it is merged into. */
export function isInForce({ prepared, path, own, layers }: DeployedValue): boolean {
  const final = entryAt(prepared.values, path);
  if (!final) return own.value === null && layers.at(-1) === own;
  if (final.value instanceof Dict) return layers.slice(layers.indexOf(own)).every(({ value }) => value instanceof Dict);
  const origin = originOfValue(final.key);
  return origin?.file === own.origin.file && origin.start === own.origin.start;
}

/** Many files are called `values.yaml`, so that name gets its folder. */
export function nameLayer(origin: Origin | undefined): string {
  if (!origin) return '`--set`';
  const name = basename(origin.file);
  return quoted(name === 'values.yaml' ? `${basename(dirname(origin.file))}/${name}` : name);
}

function listLayers({ helm, files }: Context, { request }: RenderedChart['from'], { loaded }: PreparedChart): Layer[] {
  const supplied = request.values.map((layer) => ({ values: readUserValues(helm, files, [layer]), isDefault: false }));
  return [...listDefaults(loaded).map((values) => ({ values, isDefault: true })), ...supplied];
}

/** Those of the subcharts, each under its name, and then the chart's own. */
function listDefaults({ subcharts, defaults }: Chart): Dict[] {
  const inner = subcharts.flatMap((chart) =>
    listDefaults(chart).map((values) => new Dict().set(new Text(chart.name), values)),
  );
  return [...inner, defaults];
}
