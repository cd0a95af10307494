import { basename, dirname, isAbsolute, join, relative, resolve } from 'pathe';
import type { TracedDocument } from '../kube/resource';
import { itemsAt, pairsAt, type YamlNode } from '../syntax/yaml/tree';
import { UnreadableFile } from '../base/files';
import { Ownership } from '../base/origin';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import { startOfFile, type SourceSpan } from '../base/span';
import { embeddedDocuments, fileDocuments, type PlacedSource, type Reader } from '../helm/embedded';
import { explainAbsence } from './absent';
import { kustomizationFileOf, kustomizationIn } from './kustomization';
import { markInputs, type Input } from './marks';
import {
  isHelmField,
  isInline,
  isKnownField,
  isRemote,
  pathOf,
  referencesOf,
  referencesOfPlugin,
  type FileReference,
} from './references';

/**
 * A copy of everything that one build needs. Its kustomizations and plugin configurations are printed from what was
 * read here, with every path replaced by one inside the copy, so kustomize meets nothing that has not been examined.
 */
export interface BuildPlan {
  readonly kustomization: string;
  /** The folder to build, in the copy. */
  readonly folder: string;
  readonly copy: Map<string, Uint8Array>;
  /** For each file and folder of the copy, the line that brought it in. */
  readonly listings: Map<string, SourceSpan>;
  readonly inputs: Input[];
  readonly kustomizations: TracedDocument[];
  /** The files whose text a generator puts into a ConfigMap or a Secret. */
  readonly generatorFiles: string[];
  /** There is nothing to build unless every one is `assumed`. */
  readonly problems: Problem[];
}

interface Gathering extends Reader {
  readonly root: string;
  readonly plan: BuildPlan;
  readonly visited: Set<string>;
}

/** A reference, the document that holds it, and the folder that it is relative to. */
interface ReferenceSite extends FileReference {
  readonly holder: TracedDocument;
  readonly folder: string;
  readonly at: SourceSpan;
}

const COPY_ROOT = 'workspace';
const REMOTE = 'this entry is remote, and mergelint never uses the network';
const FALLBACK = 'Its files were checked one by one.';

export function gatherBuild(reader: Reader, kustomization: string, root: string): BuildPlan {
  const folder = withinRoot(reader, root, dirname(kustomization));
  const plan: BuildPlan = {
    kustomization,
    folder: join(COPY_ROOT, relative(root, folder ?? root)),
    copy: new Map(),
    listings: new Map(),
    inputs: [],
    kustomizations: [],
    generatorFiles: [],
    problems: [],
  };
  const state = { ...reader, root, plan, visited: new Set<string>() };
  try {
    if (folder) gatherKustomization(state, join(folder, basename(kustomization)));
    else outOfReach(state, startOfFile(kustomization), 'it lies outside the workspace');
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    plan.problems.push({ at: startOfFile(error.file), reason: error.reason, kind: 'broken' });
  }
  return plan;
}

function gatherKustomization(state: Gathering, file: string): void {
  if (state.visited.has(file)) return;
  state.visited.add(file);
  const holder = kustomizationIn(state, file);
  const root = holder?.document.root;
  if (holder && !isReadable(state, holder, file)) return;
  if (holder) state.plan.kustomizations.push(holder);
  for (const { name, key, value } of pairsAt(root)) {
    if (!isKnownField(name)) broken(state, holder!.originOf(key), `kustomize has no field ${quoted(name)}`);
    else if (isHelmField(name) && itemsAt(value).length > 0)
      outOfReach(state, holder!.originOf(key), `${quoted(name)} runs Helm and may download a chart`);
  }
  const text = holder && root ? gatherReferences(state, holder, referencesOf(root), dirname(file)) : '{}';
  state.plan.copy.set(join(inCopy(state, dirname(file)), 'kustomization.yaml'), Buffer.from(text));
}

function isReadable(state: Gathering, { document, start }: PlacedSource, file: string): boolean {
  const [fault] = document.faults;
  if (!fault) return true;
  const at = { file, start: start + fault.start, end: start + fault.end };
  if (/\{\{|\{%/.test(document.text)) outOfReach(state, at, 'it is a template for another tool');
  else state.plan.problems.push({ at, reason: `Invalid YAML: ${fault.message}.`, kind: 'broken', isYamlSyntax: true });
  return false;
}

/** Gathers what a document refers to, and prints the document for the copy. */
function gatherReferences(
  state: Gathering,
  holder: TracedDocument,
  references: FileReference[],
  folder: string,
): string {
  const rewritten = new Map<YamlNode, string>();
  for (const reference of references) {
    const site = { ...reference, holder, folder, at: holder.originOf(reference.scalar) };
    rewritten.set(reference.scalar, gatherReference(state, site) ?? '');
  }
  const print = (node: YamlNode): string => {
    if (node.kind === 'scalar') return JSON.stringify(rewritten.get(node) ?? node.value);
    if (node.kind === 'sequence') return `[${node.items.map(print).join(', ')}]`;
    const pairs = node.pairs.filter(({ name }) => name !== '<<');
    return `{${pairs.map(({ name, value }) => `${JSON.stringify(name)}: ${print(value)}`).join(', ')}}`;
  };
  return print(holder.document.root!);
}

/** What stands for the reference in the copy; undefined after a problem. */
function gatherReference(state: Gathering, site: ReferenceSite): string | undefined {
  if (site.role === 'configurations')
    return addFile(state, site, gatherPlugins(state, site, site.folder).join('\n---\n'));
  if (isInline(site)) {
    const sources = embeddedDocuments(state, site.holder, site.scalar);
    if (!areWithinLimits(state, site, sources)) return undefined;
    const text = markInputs(state.plan.inputs, site.scalar.value, sources, { as: 'patch', at: site.at });
    return site.role === 'patch-text' ? text : addFile(state, site, text);
  }
  const path = locate(state, site);
  if (site.role === 'generator-file' || site.role === 'generator-env') return gatherGeneratorFile(state, site, path);
  if (path === undefined) return undefined;
  if (state.files.kind(path) === 'folder') return gatherFolder(state, site, path);
  if (site.role === 'data') return addFile(state, site, state.files.text(path) ?? '');
  const as = site.role === 'resource' ? 'resource' : 'patch';
  const sources = fileDocuments(state, path, as === 'patch' ? Ownership.user : Ownership.template);
  if (!areWithinLimits(state, site, sources)) return undefined;
  return addFile(
    state,
    site,
    markInputs(state.plan.inputs, state.files.text(path) ?? '', sources, { as, at: site.at }),
  );
}

/** kustomize has no such limits, and would take all the memory that there is. */
function areWithinLimits(state: Gathering, { at }: ReferenceSite, sources: readonly PlacedSource[]): boolean {
  const fault = sources.flatMap(({ document }) => document.faults).find(({ isLimit }) => isLimit);
  const reason = `The overlay was not built, since a document of this entry cannot be read: ${fault?.message}.`;
  if (fault) state.plan.problems.push({ at, reason, kind: 'broken' });
  return !fault;
}

function gatherFolder(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = locateKustomization(state, site, folder);
  if (file === undefined) return undefined;
  state.plan.listings.set(inCopy(state, folder), site.at);
  gatherKustomization(state, file);
  return `./${relative(site.folder, folder)}`;
}

function locateKustomization(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = kustomizationFileOf(state.files, folder);
  if (file === undefined) return absent(state, site, join(folder, 'kustomization.yaml'), 'holds no kustomization');
  return withinRoot(state, state.root, file) ? file : outOfReach(state, site.at, 'this path leaves the workspace');
}

/** A generator's data is in no keyed list, so the build can go on without it. */
function gatherGeneratorFile(state: Gathering, site: ReferenceSite, path: string | undefined): string {
  const bytes = path === undefined ? undefined : state.files.bytes(path);
  const name = addFile(state, site, bytes ?? '');
  if (site.role === 'generator-env') return name;
  if (path !== undefined && bytes) state.plan.generatorFiles.push(path);
  const [key, rest] = site.scalar.value.split('=');
  return `${rest === undefined ? basename(site.scalar.value) : key}=${name}`;
}

/** The printed configurations that a `transformers`, `generators` or `validators` entry leads to. */
function gatherPlugins(state: Gathering, site: ReferenceSite, user: string, within: readonly string[] = []): string[] {
  const path = isInline(site) ? undefined : locate(state, site);
  if (path !== undefined && state.files.kind(path) === 'folder')
    return gatherPluginFolder(state, site, path, user, within);
  const inline = isInline(site) ? embeddedDocuments(state, site.holder, site.scalar) : [];
  const sources = path === undefined ? inline : fileDocuments(state, path, Ownership.user);
  return sources.flatMap((source) => {
    const { root } = source.document;
    if (!root || (path !== undefined && !isReadable(state, source, path))) return [];
    const references = referencesOfPlugin(root);
    if (references) return gatherReferences(state, source, references, user);
    return outOfReach(state, site.at, 'this entry runs a plugin') ?? [];
  });
}

/** A kustomization that did more than list configurations could put any path into them. */
function gatherPluginFolder(
  state: Gathering,
  site: ReferenceSite,
  folder: string,
  user: string,
  within: readonly string[],
): string[] {
  if (within.includes(folder)) return broken(state, site.at, 'this folder includes itself') ?? [];
  const file = locateKustomization(state, site, folder);
  const holder = file === undefined ? undefined : kustomizationIn(state, file);
  if (!holder || !isReadable(state, holder, file!)) return [];
  const { root } = holder.document;
  if (pairsAt(root).some(({ name }) => !['apiVersion', 'kind', 'resources'].includes(name)))
    return outOfReach(state, site.at, 'this entry builds the configuration of a plugin') ?? [];
  return referencesOf(root).flatMap(({ scalar }) => {
    const inner: ReferenceSite = { role: 'configurations', scalar, holder, folder, at: holder.originOf(scalar) };
    return gatherPlugins(state, inner, user, [...within, folder]);
  });
}

/** The file or folder of the workspace that a reference names; undefined after a problem. */
function locate(state: Gathering, site: ReferenceSite): string | undefined {
  const written = pathOf(site);
  if (isRemote(written)) return outOfReach(state, site.at, REMOTE);
  const path = withinRoot(state, state.root, resolve(site.folder, written));
  if (path === undefined) return outOfReach(state, site.at, 'this path leaves the workspace');
  const kind = state.files.kind(path);
  if (kind === 'file' || (kind && (site.role === 'resource' || site.role === 'configurations'))) return path;
  if (/^[\w-]+(\.[\w-]+)+\/[^/]+\/./.test(written) && !state.files.kind(join(site.folder, written.split('/')[0]!)))
    return outOfReach(state, site.at, REMOTE);
  return absent(state, site, path, kind ? 'is a folder' : 'does not exist');
}

function absent(state: Gathering, site: ReferenceSite, path: string, fault: string): undefined {
  // A patch or a literal that is typed in the place of a path may hold a secret.
  const written = pathOf(site);
  if (/\n|: /.test(written)) return broken(state, site.at, 'a path is expected here');
  const name = written === site.scalar.value && !written.includes('=') ? quoted(written) : 'the file of this entry';
  const excuse = explainAbsence(state.files, state.root, path);
  if (excuse === undefined) return broken(state, site.at, `${name} ${fault}`);
  if (!site.role.startsWith('generator')) return outOfReach(state, site.at, `${name} is not here (${excuse})`);
  const reason = `The overlay was built with an empty file, since ${name} is not here (${excuse}).`;
  state.plan.problems.push({ at: site.at, reason, kind: 'assumed' });
  return undefined;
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
function addFile(state: Gathering, site: ReferenceSite, content: string | Uint8Array): string {
  const name = `mergelint-file-${state.plan.copy.size}.yaml`;
  const path = join(inCopy(state, site.folder), name);
  state.plan.copy.set(path, typeof content === 'string' ? Buffer.from(content) : content);
  state.plan.listings.set(path, site.at);
  return `./${name}`;
}

function outOfReach(state: Gathering, at: SourceSpan, cause: string): undefined {
  state.plan.problems.push({ at, reason: `The overlay was not built: ${cause}. ${FALLBACK}`, kind: 'out-of-reach' });
  return undefined;
}

function broken(state: Gathering, at: SourceSpan, cause: string): undefined {
  state.plan.problems.push({ at, reason: `kustomize cannot build this: ${cause}.`, kind: 'broken' });
  return undefined;
}
