import { Ownership } from '../base/origin';
import { embeddedDocuments, fileDocuments } from '../helm/embedded';
import type { TracedDocument } from '../kube/resource';
import { pairsAt, type YamlNode } from '../syntax/yaml/tree';
import { readChartPlugin, type ChartEntry } from './chart-entries';
import { broken, isReadable, type Gathering, type ReferenceSite } from './gathering';
import { kustomizationIn } from './kustomization';
import { locate, locateKustomization } from './locate';
import { NotAvailable, UNAVAILABLE } from './omissions';
import { printForCopy } from './print';
import { isInline, referencesOf, referencesOfPlugin, type FileReference } from './references';

/** Gathers what a plugin's configuration refers to, from the folder of the kustomization that runs it. */
interface GatherInner {
  /** Gives the reference's value in the copy. */
  reference(reference: FileReference & Pick<ReferenceSite, 'holder' | 'at'>): string | undefined;
  chart(holder: TracedDocument, entry: ChartEntry): undefined;
}

/** The printed configurations that a `transformers`, `generators` or `validators` entry leads to. */
export function gatherPlugins(
  state: Gathering,
  site: ReferenceSite,
  gatherInner: GatherInner,
  within: readonly string[] = [],
): string[] {
  const path = isInline(site) ? undefined : locate(state, site);
  if (path !== undefined && state.files.kind(path) === 'folder')
    return gatherPluginFolder(state, site, path, gatherInner, within);
  const inline = isInline(site) ? embeddedDocuments(state, site.holder, site.scalar) : [];
  const sources = path === undefined ? inline : fileDocuments(state, path, Ownership.user);
  return sources.flatMap((holder) => {
    const { root } = holder.document;
    if (!root || (path !== undefined && !isReadable(state, holder, path))) return [];
    const chart = site.field === 'generators' ? readChartPlugin(root) : undefined;
    if (chart) return gatherInner.chart(holder, chart) ?? [];
    const references = referencesOfPlugin(root);
    if (!references) throw new NotAvailable(UNAVAILABLE.plugin);
    const paths = references.map((reference): [YamlNode, string] => {
      const inner = { ...reference, holder, at: holder.originOf(reference.scalar) };
      return [reference.scalar, gatherInner.reference(inner) ?? ''];
    });
    return printForCopy(root, { paths: new Map(paths), omitted: new Set() });
  });
}

/** A kustomization that did more than list configurations could put any path into them. */
function gatherPluginFolder(
  state: Gathering,
  site: ReferenceSite,
  folder: string,
  gatherInner: GatherInner,
  within: readonly string[],
): string[] {
  if (within.includes(folder)) return broken(state, site.at, 'this folder includes itself') ?? [];
  const file = locateKustomization(state, site, folder);
  const holder = file === undefined ? undefined : kustomizationIn(state, file);
  if (!holder || !isReadable(state, holder, file!)) return [];
  const { root } = holder.document;
  if (pairsAt(root).some(({ name }) => !['apiVersion', 'kind', 'resources'].includes(name)))
    throw new NotAvailable(UNAVAILABLE.builtConfiguration);
  return referencesOf(root).flatMap(({ scalar }) => {
    const inner: ReferenceSite = { ...site, scalar, holder, folder, at: holder.originOf(scalar) };
    return gatherPlugins(state, inner, gatherInner, [...within, folder]);
  });
}
