import type { SourceSpan } from '../../../base/span';
import { isChartFolder } from '../../../helm/chart/layout';
import { kustomizationFileOf } from '../../../kustomize/kustomization';
import { fieldOf, itemsAt, pairsAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { findNamedChart } from '../chart-location';
import { unavailable, type ApplicationSource, type DeclaredSource } from './declared-source';
import { listDirectory } from './directory';
import { readHelmSource } from './helm-source';
import { readKustomizeSource } from './kustomize-source';
import { applyOverrides } from './overrides';

const TYPES = ['helm', 'kustomize', 'directory'] as const;

interface SourceFolder {
  readonly folder: string;
  /** The root of its repository. */
  readonly base: string;
  readonly at: SourceSpan;
  readonly namedAt: SourceSpan;
}

/** A folder as what its source says that it is, or else as what it holds. */
export function readFolder(context: Context, written: ApplicationSource, place: SourceFolder): DeclaredSource {
  const { source, files, problems } = applyOverrides(context, written.source, place.folder, place.base);
  const declared = readByType(context, { ...written, source }, place);
  return { ...declared, problems: [...problems, ...declared.problems], referencedFiles: files };
}

function readByType(context: Context, own: ApplicationSource, place: SourceFolder): DeclaredSource {
  const { folder, base, at, namedAt } = place;
  const { root } = own.source;
  if (fieldOf(root, 'plugin')) return needsPlugin(at);
  const kustomization = kustomizationFileOf(context.files, folder);
  const isChart = isChartFolder(context.files, folder);
  const unlessKustomized = isChart ? 'helm' : 'directory';
  const [type = kustomization ? 'kustomize' : unlessKustomized, second] = listStatedTypes(root);
  const refuse = (cause: string): DeclaredSource =>
    unavailable({ at, kind: 'out-of-reach', reason: `Argo CD renders nothing of this source, since ${cause}.` });
  if (second) return refuse(`it has both \`${type}\` and \`${second}\`. Remove one`);
  if (type === 'directory') return listDirectory(context, at, own.source, folder);
  if (type === 'kustomize') {
    if (kustomization) return readKustomizeSource(context, own, kustomization);
    return refuse('it has `kustomize`, and its folder has no kustomization. Correct the path');
  }
  if (!isChart) return refuse('it has `helm`, and its folder has no `Chart.yaml`. Correct the path');
  const mapped = findNamedChart(context, { at, names: [stringAt(root, 'path') ?? '.'] }).chart;
  return readHelmSource(context, own, namedAt, { chart: mapped ?? folder, base, problems: [] });
}

/** Argo CD drops a block in which nothing is set, such as `directory: { recurse: false }`. */
export function listStatedTypes(source: YamlNode): (typeof TYPES)[number][] {
  const isSet = (node: YamlNode): boolean =>
    node.kind === 'scalar'
      ? Boolean(node.value)
      : itemsAt(node).length > 0 || pairsAt(node).some(({ name, value }) => name === 'valuesObject' || isSet(value));
  return TYPES.filter((type) => pairsAt(source).some(({ name, value }) => name === type && isSet(value)));
}

export function needsPlugin(at: SourceSpan): DeclaredSource {
  const reason = 'A plugin renders this source, and mergelint runs none. Pipe its output to `mergelint check -`.';
  return unavailable({ at, kind: 'out-of-reach', need: 'plugin', reason });
}
