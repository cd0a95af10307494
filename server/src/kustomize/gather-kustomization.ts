import { dirname, join, relative } from 'pathe';
import { Ownership } from '../base/origin';
import { quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import { embeddedDocuments, fileDocuments } from '../helm/embedded';
import type { TracedDocument } from '../kube/resource';
import { itemsAt, pairsAt, stringAt } from '../syntax/yaml/tree';
import { withAddition } from './addition';
import { listChartEntries } from './chart-entries';
import { gatherChart } from './gather-charts';
import { gatherGeneratorFile, gatherInputs, hasTarget } from './gather-files';
import { gatherPlugins } from './gather-plugins';
import {
  addFile,
  broken,
  explainUnavailable,
  inCopy,
  isReadable,
  omit,
  type Gathering,
  type ReferenceSite,
} from './gathering';
import { kustomizationIn } from './kustomization';
import { locate, locateKustomization } from './locate';
import { UNCERTAIN_PATCH } from './marks';
import { effectOfField, NotAvailable } from './omissions';
import { entryId, placeId, type GatheredKustomization } from './plan';
import { printForCopy, type Rewrite } from './print';
import { isHelmField, isInline, isKnownField, referencesOf } from './references';
import { omitUncertainReplacements } from './replacements';
import type { Addition } from './request';
import { noteSchemaUse } from './schemas';
import { EVERY_OBJECT, printMarkers, type PatchTarget } from './uncertain';

/** `user` is the kustomization that lists it. */
export function gatherKustomization(
  state: Gathering,
  file: string,
  { user, isComponent, addition }: { user?: GatheredKustomization; isComponent?: boolean; addition?: Addition },
): GatheredKustomization {
  const folder = dirname(file);
  // A component works on the objects that its user has so far.
  const parent = isComponent ? user : undefined;
  const known = state.plan.gathered.get(inCopy(state, folder));
  if (known) {
    if (parent) known.isSharedComponent = true;
    known.isPartial ||= parent?.isPartial === true;
    return known;
  }
  const written = kustomizationIn(state, file);
  const isValid = !written || isReadable(state, written, file);
  const own = register(
    state,
    inCopy(state, folder),
    addition ? withAddition(written, addition) : written,
    user,
    parent,
  );
  if (isValid) gatherFields(state, own, folder);
  return own;
}

export function register(
  { plan }: Gathering,
  folderInCopy: string,
  holder: TracedDocument | undefined,
  user?: GatheredKustomization,
  parent?: GatheredKustomization,
): GatheredKustomization {
  const isPartial = parent?.isPartial ?? false;
  const namespace = stringAt(holder?.document.root, 'namespace') || user?.namespace;
  const own = {
    folderInCopy,
    holder,
    namespace,
    generatedResources: [],
    parent,
    isPartial,
    isSharedComponent: false,
    namedPatches: [],
  };
  plan.gathered.set(folderInCopy, own);
  if (holder) plan.kustomizations.push(holder);
  return own;
}

export function listFolder(
  { plan }: Gathering,
  user: GatheredKustomization,
  at: SourceSpan,
  inner: GatheredKustomization,
): string {
  plan.listings.set(inner.folderInCopy, at);
  user.isPartial ||= inner.isPartial;
  return `./${relative(`/${user.folderInCopy}`, `/${inner.folderInCopy}`)}`;
}

/** Gathers what a kustomization refers to, and puts it into the copy without what is not available. */
export function gatherFields(state: Gathering, user: GatheredKustomization, folder: string): void {
  const { holder } = user;
  const text = holder?.document.root ? printFields(state, user, holder, folder) : '{}';
  noteSchemaUse(state.plan, text);
  state.plan.copy.set(join(user.folderInCopy, 'kustomization.yaml'), Buffer.from(text));
}

function printFields(state: Gathering, user: GatheredKustomization, holder: TracedDocument, folder: string): string {
  const root = holder.document.root!;
  const rewrite: Rewrite = { paths: new Map(), omitted: new Set() };
  const uncertain: PatchTarget[] = [];
  for (const { name, key, value } of pairsAt(root)) {
    if (!isKnownField(name)) broken(state, holder.originOf(key), `kustomize has no field ${quoted(name)}`);
    for (const item of itemsAt(value)) {
      if (isHelmField(name) || state.exclusions.entries.has(entryId(holder, item))) rewrite.omitted.add(item);
    }
  }
  for (const entry of listChartEntries(root)) {
    try {
      gatherChart(state, user, folder, holder, entry);
    } catch (error) {
      const at = holder.originOf(entry.fields.name ?? entry.node);
      omit(state, user, { at, ...explainUnavailable(error), effect: 'adds-objects' });
    }
  }
  for (const reference of referencesOf(root).filter(({ entry }) => !rewrite.omitted.has(entry))) {
    const site = { ...reference, holder, folder, user, at: holder.originOf(reference.scalar) };
    const path = gatherOrOmit(state, site, uncertain);
    if (path === undefined) rewrite.omitted.add(reference.entry);
    else rewrite.paths.set(reference.scalar, path);
  }
  if (!uncertain.includes(EVERY_OBJECT)) uncertain.push(...omitUncertainReplacements(state, user, folder, rewrite));
  const markers =
    uncertain.length > 0 ? [addFile(state, { user, at: holder.originOf(root) }, printMarkers(uncertain))] : [];
  return printForCopy(root, { ...rewrite, appended: { resources: user.generatedResources, transformers: markers } });
}

/** The reference's value in the copy, or undefined to leave it out. Adds what it may have changed to `uncertain`. */
function gatherOrOmit(state: Gathering, site: ReferenceSite, uncertain: PatchTarget[]): string | undefined {
  try {
    return gatherReference(state, site);
  } catch (error) {
    const effect = effectOfField(site.field);
    omit(state, site.user, { at: site.at, ...explainUnavailable(error), effect });
    if (effect !== 'changes-objects') return undefined;
    if (hasTarget(site.entry))
      return site.role === 'patch-text' ? UNCERTAIN_PATCH : addFile(state, site, UNCERTAIN_PATCH);
    uncertain.push(EVERY_OBJECT);
    return undefined;
  }
}

/** Undefined after a fault, or where nothing is left of the reference. Throws `NotAvailable`. */
function gatherReference(state: Gathering, site: ReferenceSite): string | undefined {
  const excluded = state.exclusions.files.get(placeId(site.at));
  if (excluded) throw new NotAvailable(excluded);
  if (site.role === 'configurations') {
    const configurations = gatherPlugins(state, site, {
      reference: (inner) => gatherReference(state, { ...site, ...inner }),
      chart: (holder, entry) => gatherChart(state, site.user, site.folder, holder, entry),
    });
    noteSchemaUse(state.plan, configurations.join());
    return configurations.length > 0 ? addFile(state, site, configurations.join('\n---\n')) : undefined;
  }
  if (site.role === 'generator-file' || site.role === 'generator-env') return gatherGeneratorFile(state, site);
  if (isInline(site)) {
    const text = gatherInputs(state, site, site.scalar.value, embeddedDocuments(state, site.holder, site.scalar));
    return site.role === 'patch-text' || text === undefined ? text : addFile(state, site, text);
  }
  const path = locate(state, site);
  if (path === undefined) return undefined;
  if (state.files.kind(path) === 'folder') return gatherFolder(state, site, path);
  const written = state.files.text(path) ?? '';
  if (site.role === 'data') {
    noteSchemaUse(state.plan, written);
    return addFile(state, site, written);
  }
  const sources = fileDocuments(state, path, site.role === 'resource' ? Ownership.template : Ownership.user);
  const text = gatherInputs(state, site, written, sources);
  return text === undefined ? undefined : addFile(state, site, text);
}

function gatherFolder(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = locateKustomization(state, site, folder);
  if (file === undefined) return undefined;
  const { user, field, at } = site;
  return listFolder(state, user, at, gatherKustomization(state, file, { user, isComponent: field === 'components' }));
}
