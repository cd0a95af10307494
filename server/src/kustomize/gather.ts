import { basename, dirname, join, relative, resolve } from 'pathe';
import { UnreadableFile } from '../base/files';
import { Ownership } from '../base/origin';
import { quoted } from '../base/quote';
import { startOfFile, type SourceSpan } from '../base/span';
import { embeddedDocuments, fileDocuments, type PlacedSource, type Reader } from '../helm/embedded';
import type { TracedDocument } from '../kube/resource';
import { itemsAt, pairsAt } from '../syntax/yaml/tree';
import { withAddition } from './addition';
import { gatherGeneratorFile, gatherInputs, gatherObjects, hasTarget } from './gather-files';
import { gatherPlugins } from './gather-plugins';
import {
  addFile,
  broken,
  explainUnavailable,
  inCopy,
  isReadable,
  omit,
  treeOf,
  type Gathering,
  type ReferenceSite,
} from './gathering';
import { kustomizationIn } from './kustomization';
import { locate, locateKustomization, withinRoot } from './locate';
import { UNCERTAIN_PATCH } from './marks';
import { effectOfField, NotAvailable, UNAVAILABLE } from './omissions';
import { entryId, placeId, type BuildPlan, type Exclusions, type GatheredKustomization } from './plan';
import { printForCopy, type Rewrite } from './print';
import { isHelmField, isInline, isKnownField, itemsOfField, referencesOf } from './references';
import type { Addition, BuildRequest, GeneratedSource } from './request';
import { EVERY_OBJECT, findReplacementTargets, printMarkers, type PatchTarget } from './uncertain';

export function gatherBuild(reader: Reader, request: BuildRequest, exclusions: Exclusions): BuildPlan {
  const { source, additions = [] } = request;
  const [first, ...later] = additions;
  const plan: BuildPlan = {
    at: typeof source === 'string' ? startOfFile(source) : first!.at,
    folder: '',
    copy: new Map(),
    listings: new Map(),
    inputs: [],
    kustomizations: [],
    gathered: new Map(),
    generatorFiles: [],
    omissions: [],
    faults: [],
  };
  const state = { ...reader, request, plan, exclusions };
  try {
    let top =
      typeof source === 'string'
        ? gatherKustomization(state, resolveKustomization(state, source), { addition: first })
        : gatherGenerated(state, first!, (user) => listSource(state, user, first!.at, source));
    for (const addition of later) {
      const inner = top;
      top = gatherGenerated(state, addition, (user) => [listFolder(state, user, addition.at, inner)]);
    }
    return { ...plan, folder: top.folderInCopy };
  } catch (error) {
    if (error instanceof UnreadableFile) plan.faults.push(error.problem);
    else if (!(error instanceof NotAvailable)) throw error;
    else plan.omissions.push({ ...error.why, at: plan.at, effect: 'changes-build' });
    return plan;
  }
}

/** With the links of its folder resolved. Throws `NotAvailable`. */
function resolveKustomization(state: Gathering, file: string): string {
  const folder = withinRoot(state, treeOf(state, file), dirname(file));
  if (!folder) throw new NotAvailable(UNAVAILABLE.outside);
  return join(folder, basename(file));
}

/** `parent` is set for a component, which works on the objects that its parent has so far. */
function gatherKustomization(
  state: Gathering,
  file: string,
  { parent, addition }: { parent?: GatheredKustomization; addition?: Addition } = {},
): GatheredKustomization {
  const folder = dirname(file);
  const known = state.plan.gathered.get(inCopy(state, folder));
  if (known) {
    if (parent) known.isSharedComponent = true;
    known.isPartial ||= parent?.isPartial === true;
    return known;
  }
  const written = kustomizationIn(state, file);
  const isValid = !written || isReadable(state, written, file);
  const own = register(state, inCopy(state, folder), addition ? withAddition(written, addition) : written, parent);
  if (isValid) gatherFields(state, own, folder, []);
  return own;
}

/** A kustomization that only a tool writes. It lies apart in the copy, so that it is above none that it lists. */
function gatherGenerated(
  state: Gathering,
  addition: Addition,
  listResources: (user: GatheredKustomization) => string[],
): GatheredKustomization {
  const own = register(state, `generated-${state.plan.gathered.size}`, withAddition(undefined, addition));
  gatherFields(state, own, addition.folder, listResources(own));
  return own;
}

function register(
  { plan }: Gathering,
  folderInCopy: string,
  holder: TracedDocument | undefined,
  parent?: GatheredKustomization,
): GatheredKustomization {
  const isPartial = parent?.isPartial ?? false;
  const own = { folderInCopy, holder, parent, isPartial, isSharedComponent: false, namedPatches: [] };
  plan.gathered.set(folderInCopy, own);
  if (holder) plan.kustomizations.push(holder);
  return own;
}

function listSource(state: Gathering, user: GatheredKustomization, at: SourceSpan, source: GeneratedSource): string[] {
  user.isPartial = source.isPartial;
  const folders = source.kustomizations.map((file) =>
    listFolder(state, user, startOfFile(file), gatherKustomization(state, resolveKustomization(state, file))),
  );
  return source.documents.length > 0 ? [gatherObjects(state, user, at, source.documents), ...folders] : folders;
}

function listFolder(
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
function gatherFields(state: Gathering, user: GatheredKustomization, folder: string, resources: string[]): void {
  const { holder } = user;
  const text = holder?.document.root ? printFields(state, user, holder, folder, resources) : '{}';
  state.plan.copy.set(join(user.folderInCopy, 'kustomization.yaml'), Buffer.from(text));
}

function printFields(
  state: Gathering,
  user: GatheredKustomization,
  holder: TracedDocument,
  folder: string,
  resources: string[],
): string {
  const root = holder.document.root!;
  const rewrite: Rewrite = { paths: new Map(), omitted: new Set() };
  const uncertain: PatchTarget[] = [];
  for (const { name, key, value } of pairsAt(root)) {
    if (!isKnownField(name)) broken(state, holder.originOf(key), `kustomize has no field ${quoted(name)}`);
    const isHelm = isHelmField(name) && itemsAt(value).length > 0;
    if (isHelm) omit(state, user, { ...UNAVAILABLE.helm, at: holder.originOf(key), effect: 'adds-objects' });
    for (const item of itemsAt(value)) {
      if (isHelm || state.exclusions.entries.has(entryId(holder, item))) rewrite.omitted.add(item);
    }
  }
  for (const reference of referencesOf(root).filter(({ entry }) => !rewrite.omitted.has(entry))) {
    const site = { ...reference, holder, folder, user, at: holder.originOf(reference.scalar) };
    const path = gatherOrOmit(state, site, uncertain);
    if (path === undefined) rewrite.omitted.add(reference.entry);
    else rewrite.paths.set(reference.scalar, path);
  }
  const replacements = itemsOfField(root, 'replacements');
  const [first] = replacements;
  // A value that is copied from an uncertain object is uncertain too.
  const mayReadUncertain = user.isPartial && state.plan.omissions.some(({ effect }) => effect === 'changes-objects');
  if (first && (rewrite.omitted.has(first) || mayReadUncertain) && !uncertain.includes(EVERY_OBJECT)) {
    for (const item of replacements) rewrite.omitted.add(item);
    omit(state, user, { ...UNAVAILABLE.replacementSource, at: holder.originOf(first), effect: 'changes-objects' });
    const read = (path: string): PlacedSource[] | undefined => readReplacements(state, folder, path);
    uncertain.push(...findReplacementTargets(replacements, read));
  }
  const markers =
    uncertain.length > 0 ? [addFile(state, { user, at: holder.originOf(root) }, printMarkers(uncertain))] : [];
  return printForCopy(root, { ...rewrite, appended: { resources, transformers: markers } });
}

function readReplacements(state: Gathering, folder: string, written: string): PlacedSource[] | undefined {
  const path = withinRoot(state, treeOf(state, folder), resolve(folder, written));
  try {
    return path !== undefined && state.files.kind(path) === 'file'
      ? fileDocuments(state, path, Ownership.user)
      : undefined;
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

/** The reference's value in the copy, or undefined to leave it out. Adds what it may have changed to `uncertain`. */
function gatherOrOmit(state: Gathering, site: ReferenceSite, uncertain: PatchTarget[]): string | undefined {
  try {
    return gatherReference(state, site);
  } catch (error) {
    const effect = effectOfField(site.field);
    omit(state, site.user, { ...explainUnavailable(error), at: site.at, effect });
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
    const configurations = gatherPlugins(state, site, (inner) => gatherReference(state, { ...site, ...inner }));
    return addFile(state, site, configurations.join('\n---\n'));
  }
  if (site.role === 'generator-file' || site.role === 'generator-env') return gatherGeneratorFile(state, site);
  if (isInline(site)) {
    const text = gatherInputs(state, site, site.scalar.value, embeddedDocuments(state, site.holder, site.scalar));
    return site.role === 'patch-text' || text === undefined ? text : addFile(state, site, text);
  }
  const path = locate(state, site);
  if (path === undefined) return undefined;
  if (state.files.kind(path) === 'folder') return gatherFolder(state, site, path);
  if (site.role === 'data') return addFile(state, site, state.files.text(path) ?? '');
  const sources = fileDocuments(state, path, site.role === 'resource' ? Ownership.template : Ownership.user);
  const text = gatherInputs(state, site, state.files.text(path) ?? '', sources);
  return text === undefined ? undefined : addFile(state, site, text);
}

function gatherFolder(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = locateKustomization(state, site, folder);
  if (file === undefined) return undefined;
  const parent = site.field === 'components' ? site.user : undefined;
  return listFolder(state, site.user, site.at, gatherKustomization(state, file, { parent }));
}
