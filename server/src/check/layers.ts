import { join, dirname } from 'pathe';
import { Ownership, type Origin } from '../base/origin';
import { isInside } from '../base/paths';
import type { Context } from '../deployment/context';
import type { DeclaredValues } from '../deployment/deployment';
import { kindAndNameOf } from '../deployment/rendering';
import { isRendered, renderChart, type ValuesLayer } from '../helm/render';
import { firstInputOf, resourcesIn } from '../kube/resource';
import type { Layer, Layers } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { FindingContext } from './finding';

/** Tells a rule in which layer a part of an object was written, and what is laid over what. */
export function describeLayers({ helm, files }: Context, { deployment, rendering, resource }: FindingContext): Layers {
  const { from } = rendering;
  const { source } = resource;
  const values = deployment.source.kind === 'chart' ? deployment.source.values : [];
  const orderOf = ({ file, ownership }: Origin): number => {
    if (ownership !== Ownership.user) return 0;
    // An overlay's own patches come after those of what it builds on.
    if (from.kind === 'overlay') return Number(isInside(dirname(rendering.file), file));
    return from.kind === 'chart' ? from.request.values.findLastIndex((layer) => fileOf(layer) === file) + 1 : 0;
  };
  return {
    layerOf(node: YamlNode, value: YamlNode): Layer {
      const origin = source.originOf(node);
      const isCharts = from.kind !== 'file' && isRendered(firstInputOf(source, value).source);
      const plainKind = origin.ownership === Ownership.user ? 'patch' : 'manifest';
      const argument = isCharts ? values.findLastIndex((layer) => isSetBy(layer, node, origin)) : -1;
      if (argument >= 0)
        return { kind: 'values', origin, rank: rankOf(0, Ownership.user, 2, argument), form: 'argument' };
      const kind = isCharts ? findChartLayer(origin) : plainKind;
      const rank = rankOf(kind === 'patch' ? 1 : 0, origin.ownership, kind === 'template' ? 0 : 1, orderOf(origin));
      return { kind, origin, rank, form: values.some((layer) => mayLoseNullAt(layer, origin)) ? 'object' : undefined };
    },
    renderAsHelm3() {
      if (from.kind !== 'chart' || from.request.omitsDefaults) return undefined;
      // Helm 4 treats a null that is passed with `-f` as Helm 3 treats one in the chart's own file.
      const defaults: ValuesLayer = { kind: 'file', file: join(from.request.chart, 'values.yaml') };
      const { documents } = renderChart(helm, files, { ...from.request, values: [defaults, ...from.request.values] });
      return documents.flatMap(resourcesIn).find((other) => kindAndNameOf(other) === kindAndNameOf(resource));
    },
  };
}

/** The weightiest first. */
function rankOf(...parts: readonly number[]): number {
  return parts.reduce((sum, part) => sum * 1000 + part);
}

function isSetBy(layer: DeclaredValues, node: YamlNode, origin: Origin): boolean {
  if (layer.kind !== 'set') return false;
  if (layer.origin) return isSamePlace(layer.origin, origin);
  // What the command line gives is traced only as far as the action that prints it.
  const isPrinted = origin.precision !== 'exact' && findChartLayer(origin) === 'template';
  return isPrinted && node.kind === 'scalar' && layer.argument.split(/[.,=]/).includes(String(node.value));
}

function mayLoseNullAt(layer: DeclaredValues, origin: Origin): boolean {
  if (layer.kind !== 'inline' || !layer.mayLoseNulls) return false;
  return Object.values(layer.origins).some((each) => isSamePlace(each, origin));
}

function isSamePlace(one: Origin, other: Origin): boolean {
  return one.file === other.file && one.start === other.start;
}

function findChartLayer({ ownership, file }: Origin): Layer['kind'] {
  if (ownership === Ownership.user) return 'values';
  if (ownership === Ownership.archive) return file.includes('/templates/') ? 'template' : 'defaults';
  return ownership === Ownership.chartDefaults || ownership === Ownership.subchartDefaults ? 'defaults' : 'template';
}

function fileOf(layer: ValuesLayer): string | undefined {
  if (layer.kind === 'file') return layer.file;
  return layer.kind === 'set' ? layer.origin?.file : layer.originOf(layer.root).file;
}
