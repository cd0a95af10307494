import { basename } from 'pathe';
import { applyEdits, type SourceSpan } from '../base/span';
import type { PlacedSource } from '../helm/embedded';
import type { TracedDocument } from '../kube/resource';
import { fieldOf, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { addFile, explainUnavailable, omit, type Gathering, type ReferenceSite } from './gathering';
import { locate } from './locate';
import { markInputs } from './marks';
import { entryId, type GatheredKustomization } from './plan';
import { noteSchemaUse, withholdSchemas } from './schemas';

/** The text of some objects or patches, with their marks and without the patches that are excluded. */
export function gatherInputs(
  state: Gathering,
  site: ReferenceSite,
  text: string,
  sources: readonly PlacedSource[],
): string | undefined {
  if (!areWithinLimits(state, site.at, sources)) return undefined;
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
  for (const { document } of as === 'patch' ? kept : []) {
    const target = fieldOf(site.entry, 'target') ?? fieldOf(document.root, 'metadata');
    noteSchemaUse(state.plan, document.text, stringAt(target, 'name'));
  }
  const placed = kept.map((source) => ({ source, start: source.start }));
  return applyEdits(text, [
    ...blanks,
    ...markInputs(inputs, placed, { as, at: site.at }),
    ...(as === 'resource' ? kept.flatMap(({ document, start }) => withholdSchemas(state, document, start)) : []),
  ]);
}

/** Puts objects that no kustomization lists, such as a chart's, into a file of the copy. Gives its path. */
export function gatherObjects(
  state: Gathering,
  user: Pick<GatheredKustomization, 'folderInCopy'>,
  at: SourceSpan,
  documents: readonly TracedDocument[],
): string {
  const texts = documents.map((source) => {
    const text = applyEdits(source.document.text, [
      ...markInputs(state.plan.inputs, [{ source, start: 0 }], { as: 'resource', at }),
      ...withholdSchemas(state, source.document, 0),
    ]);
    return text.endsWith('\n') ? text : `${text}\n`;
  });
  return addFile(state, { user, at }, texts.join('---\n'));
}

/** A generator's data is in no keyed list, so the build can go on with an empty file. */
export function gatherGeneratorFile(state: Gathering, site: ReferenceSite): string {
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

export function hasTarget(patchEntry: YamlNode): boolean {
  return fieldOf(patchEntry, 'target')?.kind === 'mapping';
}

/** kustomize has no such limits, and would take all the memory that there is. */
function areWithinLimits(state: Gathering, at: SourceSpan, sources: readonly PlacedSource[]): boolean {
  const fault = sources.flatMap(({ document }) => document.faults).find(({ isLimit }) => isLimit);
  const reason = `The overlay was not built, since a document of this entry cannot be read: ${fault?.message}.`;
  if (fault) state.plan.faults.push({ at, reason, kind: 'broken' });
  return !fault;
}
