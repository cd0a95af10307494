import { basename, dirname, isAbsolute, join, relative, resolve } from 'pathe';
import type { TracedDocument } from '../kube/resource';
import { fieldOf, itemsAt, pairsAt, type YamlNode } from '../syntax/yaml/tree';
import { UnreadableFile } from '../base/files';
import { Ownership } from '../base/origin';
import { quoted } from '../base/quote';
import { applyEdits, startOfFile, type SourceSpan } from '../base/span';
import { embeddedDocuments, fileDocuments, type PlacedSource, type Reader } from '../helm/embedded';
import { explainAbsence } from './absent';
import { kustomizationFileOf, kustomizationIn } from './kustomization';
import { markInputs, UNCERTAIN_PATCH } from './marks';
import { effectOfField, NotAvailable, UNAVAILABLE, type Omission, type Unavailable } from './omissions';
import { entryId, type BuildPlan, type Exclusions, type GatheredKustomization } from './plan';
import { printForCopy, type Rewrite } from './print';
import {
  isHelmField,
  isInline,
  isKnownField,
  isRemote,
  itemsOfField,
  pathOf,
  referencesOf,
  referencesOfPlugin,
  type FileReference,
} from './references';
import { EVERY_OBJECT, findReplacementTargets, printMarkers, type PatchTarget } from './uncertain';

interface Gathering extends Reader {
  readonly root: string;
  readonly plan: BuildPlan;
  readonly exclusions: Exclusions;
}

/** A reference, the document that holds it, and the folder that it is relative to. */
interface ReferenceSite extends FileReference {
  readonly holder: TracedDocument;
  readonly folder: string;
  readonly at: SourceSpan;
  readonly user: GatheredKustomization;
}

const COPY_ROOT = 'workspace';

export function gatherBuild(reader: Reader, kustomization: string, root: string, exclusions: Exclusions): BuildPlan {
  const folder = withinRoot(reader, root, dirname(kustomization));
  const plan: BuildPlan = {
    kustomization,
    folder: join(COPY_ROOT, relative(root, folder ?? root)),
    copy: new Map(),
    listings: new Map(),
    inputs: [],
    kustomizations: [],
    gathered: new Map(),
    generatorFiles: [],
    omissions: [],
    faults: [],
  };
  try {
    if (!folder) throw new NotAvailable(UNAVAILABLE.outside);
    gatherKustomization({ ...reader, root, plan, exclusions }, join(folder, basename(kustomization)));
  } catch (error) {
    if (error instanceof UnreadableFile) plan.faults.push(error.problem);
    else if (!(error instanceof NotAvailable)) throw error;
    else plan.omissions.push({ ...error.why, at: startOfFile(kustomization), effect: 'changes-build' });
  }
  return plan;
}

/** `parent` is set for a component, which works on the objects that its parent has so far. */
function gatherKustomization(state: Gathering, file: string, parent?: GatheredKustomization): GatheredKustomization {
  const [{ plan }, folder] = [state, dirname(file)];
  const known = plan.gathered.get(inCopy(state, folder));
  if (known) {
    if (parent) known.isSharedComponent = true;
    known.isPartial ||= parent?.isPartial === true;
    return known;
  }
  const holder = kustomizationIn(state, file);
  const isValid = !holder || isReadable(state, holder, file);
  const isPartial = parent?.isPartial ?? false;
  const own: GatheredKustomization = { holder, parent, isPartial, isSharedComponent: false, namedPatches: [] };
  plan.gathered.set(inCopy(state, folder), own);
  if (!isValid) return own;
  if (holder) plan.kustomizations.push(holder);
  const text = holder?.document.root ? gatherFields(state, own, holder, folder) : '{}';
  plan.copy.set(join(inCopy(state, folder), 'kustomization.yaml'), Buffer.from(text));
  return own;
}

function isReadable(state: Gathering, { document, start }: PlacedSource, file: string): boolean {
  const [fault] = document.faults;
  if (!fault) return true;
  if (/\{\{|\{%/.test(document.text)) throw new NotAvailable(UNAVAILABLE.template);
  const at = { file, start: start + fault.start, end: start + fault.end };
  state.plan.faults.push({ at, reason: `Invalid YAML: ${fault.message}.`, kind: 'broken', isYamlSyntax: true });
  return false;
}

/** Gathers what a kustomization refers to, and prints it for the copy without what is not available. */
function gatherFields(state: Gathering, user: GatheredKustomization, holder: TracedDocument, folder: string): string {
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
  if (uncertain.length === 0) return printForCopy(root, rewrite);
  const markers = addFile(state, { folder, at: holder.originOf(root) }, printMarkers(uncertain));
  return printForCopy(root, { ...rewrite, lastTransformer: markers });
}

function readReplacements(state: Gathering, folder: string, written: string): PlacedSource[] | undefined {
  const path = withinRoot(state, state.root, resolve(folder, written));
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

/** Throws any error again that does not mean that an input is not available. */
function explainUnavailable(error: unknown): Unavailable {
  if (error instanceof NotAvailable) return error.why;
  if (!(error instanceof UnreadableFile) || error.kind === 'broken') throw error;
  return { cause: `${quoted(basename(error.file))} cannot be read`, remedy: error.reason };
}

function hasTarget(patchEntry: YamlNode): boolean {
  return fieldOf(patchEntry, 'target')?.kind === 'mapping';
}

function omit(state: Gathering, user: GatheredKustomization, omission: Omission): void {
  state.plan.omissions.push(omission);
  if (omission.effect !== 'none' && omission.effect !== 'fills-generator') user.isPartial = true;
}

/** Undefined after a fault, or where nothing is left of the reference. Throws `NotAvailable`. */
function gatherReference(state: Gathering, site: ReferenceSite): string | undefined {
  const excluded = state.exclusions.files.get(entryId(site.holder, site.scalar));
  if (excluded) throw new NotAvailable(excluded);
  if (site.role === 'configurations')
    return addFile(state, site, gatherPlugins(state, site, site.folder).join('\n---\n'));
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

/** The text of some objects or patches, with their marks and without the patches that are excluded. */
function gatherInputs(
  state: Gathering,
  site: ReferenceSite,
  text: string,
  sources: readonly PlacedSource[],
): string | undefined {
  if (!areWithinLimits(state, site, sources)) return undefined;
  const { inputs } = state.plan;
  const idOf = ({ start }: PlacedSource): string => `${entryId(site.holder, site.scalar)}:${start}`;
  const kept = sources.filter((source) => !state.exclusions.entries.has(idOf(source)));
  const blanks = sources
    .filter((source) => !kept.includes(source))
    .map(({ start, document }) => ({
      start,
      end: start + document.text.length,
      text: document.text.replace(/./g, ' '),
    }));
  if (blanks.length > 0 && !kept.some(({ document }) => document.root)) return undefined;
  const as = site.role === 'resource' ? 'resource' : 'patch';
  if (as === 'patch' && !hasTarget(site.entry) && site.holder === site.user.holder) {
    for (const source of kept) site.user.namedPatches.push({ id: idOf(source), root: source.document.root });
  }
  return markInputs(inputs, applyEdits(text, blanks), kept, { as, at: site.at });
}

/** kustomize has no such limits, and would take all the memory that there is. */
function areWithinLimits(state: Gathering, { at }: ReferenceSite, sources: readonly PlacedSource[]): boolean {
  const fault = sources.flatMap(({ document }) => document.faults).find(({ isLimit }) => isLimit);
  const reason = `The overlay was not built, since a document of this entry cannot be read: ${fault?.message}.`;
  if (fault) state.plan.faults.push({ at, reason, kind: 'broken' });
  return !fault;
}

function gatherFolder(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = locateKustomization(state, site, folder);
  if (file === undefined) return undefined;
  state.plan.listings.set(inCopy(state, folder), site.at);
  const inner = gatherKustomization(state, file, site.field === 'components' ? site.user : undefined);
  site.user.isPartial ||= inner.isPartial;
  return `./${relative(site.folder, folder)}`;
}

function locateKustomization(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = kustomizationFileOf(state.files, folder);
  if (file === undefined) return absent(state, site, join(folder, 'kustomization.yaml'), 'holds no kustomization');
  if (!withinRoot(state, state.root, file)) throw new NotAvailable(UNAVAILABLE.outside);
  return file;
}

/** A generator's data is in no keyed list, so the build can go on with an empty file. */
function gatherGeneratorFile(state: Gathering, site: ReferenceSite): string {
  let bytes: Uint8Array | undefined;
  try {
    const path = locate(state, site);
    bytes = path === undefined ? undefined : state.files.bytes(path);
    if (path !== undefined && bytes && site.role === 'generator-file') state.plan.generatorFiles.push(path);
  } catch (error) {
    omit(state, site.user, { ...explainUnavailable(error), at: site.at, effect: 'fills-generator' });
  }
  const name = addFile(state, site, bytes ?? '');
  if (site.role === 'generator-env') return name;
  const [key, rest] = site.scalar.value.split('=');
  return `${rest === undefined ? basename(site.scalar.value) : key}=${name}`;
}

/** The printed configurations that a `transformers`, `generators` or `validators` entry leads to. */
function gatherPlugins(
  state: Gathering,
  site: ReferenceSite,
  folder: string,
  within: readonly string[] = [],
): string[] {
  const path = isInline(site) ? undefined : locate(state, site);
  if (path !== undefined && state.files.kind(path) === 'folder')
    return gatherPluginFolder(state, site, path, folder, within);
  const inline = isInline(site) ? embeddedDocuments(state, site.holder, site.scalar) : [];
  const sources = path === undefined ? inline : fileDocuments(state, path, Ownership.user);
  return sources.flatMap((holder) => {
    const { root } = holder.document;
    if (!root || (path !== undefined && !isReadable(state, holder, path))) return [];
    const references = referencesOfPlugin(root);
    if (!references) throw new NotAvailable(UNAVAILABLE.plugin);
    const paths = references.map((reference): [YamlNode, string] => {
      const inner = { ...reference, holder, folder, user: site.user, at: holder.originOf(reference.scalar) };
      return [reference.scalar, gatherReference(state, inner) ?? ''];
    });
    return printForCopy(root, { paths: new Map(paths), omitted: new Set() });
  });
}

/** A kustomization that did more than list configurations could put any path into them. */
function gatherPluginFolder(
  state: Gathering,
  site: ReferenceSite,
  folder: string,
  userFolder: string,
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
    return gatherPlugins(state, inner, userFolder, [...within, folder]);
  });
}

/** The file or folder of the workspace that a reference names; undefined after a fault. Throws `NotAvailable`. */
function locate(state: Gathering, site: ReferenceSite): string | undefined {
  const written = pathOf(site);
  if (isRemote(written)) throw new NotAvailable(UNAVAILABLE.remote);
  const path = withinRoot(state, state.root, resolve(site.folder, written));
  if (path === undefined) throw new NotAvailable(UNAVAILABLE.outside);
  const kind = state.files.kind(path);
  if (kind === 'file' || (kind && (site.role === 'resource' || site.role === 'configurations'))) return path;
  if (/^[\w-]+(\.[\w-]+)+\/[^/]+\/./.test(written) && !state.files.kind(join(site.folder, written.split('/')[0]!)))
    throw new NotAvailable(UNAVAILABLE.remote);
  return absent(state, site, path, kind ? 'is a folder' : 'does not exist');
}

function absent(state: Gathering, site: ReferenceSite, path: string, fault: string): undefined {
  // A patch or a literal that is typed in the place of a path may hold a secret.
  const written = pathOf(site);
  if (/\n|: /.test(written)) return broken(state, site.at, 'a path is expected here');
  const name = written === site.scalar.value && !written.includes('=') ? quoted(written) : 'the file of this entry';
  const explanation = explainAbsence(state.files, state.root, path);
  if (explanation === undefined) return broken(state, site.at, `${name} ${fault}`);
  throw new NotAvailable({
    cause: `${name} is not here (${explanation})`,
    remedy: 'Put it in place to check it.',
    isOptional: true,
  });
}

/** The path with its links resolved, as kustomize resolves them, but still spelled from `root`. */
function withinRoot({ files }: Reader, root: string, path: string): string | undefined {
  const below = files.kind(path) ? relative(files.realPath(root), files.realPath(path)) : relative(root, path);
  return below === '..' || below.startsWith('../') || isAbsolute(below) ? undefined : join(root, below);
}

function inCopy(state: Gathering, folder: string): string {
  return join(COPY_ROOT, relative(state.root, folder));
}

/** Each reference gets a file of its own, so one patch that is listed twice has two marks. */
function addFile(state: Gathering, site: Pick<ReferenceSite, 'folder' | 'at'>, content: string | Uint8Array): string {
  const name = `mergelint-file-${state.plan.copy.size}.yaml`;
  const path = join(inCopy(state, site.folder), name);
  state.plan.copy.set(path, typeof content === 'string' ? Buffer.from(content) : content);
  state.plan.listings.set(path, site.at);
  return `./${name}`;
}

function broken(state: Gathering, at: SourceSpan, cause: string): undefined {
  state.plan.faults.push({ at, reason: `kustomize cannot build this: ${cause}.`, kind: 'broken' });
  return undefined;
}
