import { join, dirname } from 'pathe';
import { Ownership, type Origin } from '../base/origin';
import { isInside } from '../base/paths';
import type { Context } from '../deployment/context';
import { kindAndNameOf } from '../deployment/rendering';
import { isRendered, renderChart, type ValuesLayer } from '../helm/render';
import { firstInputOf, resourcesIn } from '../kube/resource';
import type { Layer, Layers } from '../rules/rule';
import type { YamlNode } from '../syntax/yaml/tree';
import type { FindingContext } from './finding';

/** Tells a rule in which layer a part of an object was written, and what is laid over what. */
export function describeLayers({ helm, files }: Context, { rendering, resource }: FindingContext): Layers {
  const { from } = rendering;
  const { source } = resource;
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
      const kind = isCharts ? findChartLayer(origin) : plainKind;
      const rank = [kind === 'patch' ? 1 : 0, origin.ownership, kind === 'template' ? 0 : 1, orderOf(origin)];
      return { kind, origin, rank: rank.reduce((sum, part) => sum * 1000 + part) };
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

function findChartLayer({ ownership, file }: Origin): Layer['kind'] {
  if (ownership === Ownership.user) return 'values';
  if (ownership === Ownership.archive) return file.includes('/templates/') ? 'template' : 'defaults';
  return ownership === Ownership.chartDefaults || ownership === Ownership.subchartDefaults ? 'defaults' : 'template';
}

function fileOf(layer: ValuesLayer): string | undefined {
  if (layer.kind === 'file') return layer.file;
  return layer.kind === 'set' ? layer.origin?.file : layer.originOf(layer.root).file;
}
