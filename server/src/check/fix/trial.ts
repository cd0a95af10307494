import { isDeepStrictEqual } from 'node:util';
import { editsFor } from '../../edit/apply-intent';
import { isMap, type Data } from '../../kube/data';
import type { Resource } from '../../kube/resource';
import { parseDocument } from '../../syntax/yaml/parse';
import { toData } from '../../syntax/yaml/tree';
import { overlayFiles } from '../../base/files';
import { groupBy } from '../../base/group';
import { applyEdits, type FileEdit } from '../../base/span';
import { checkTarget, type Outcome } from '../check';
import { textOf, type Context } from '../../deployment/context';
import type { Evidence, Finding } from '../finding';
import { editsOf, type Proposal } from './edits';
import { harmsOtherRenders } from './other-renders';
import { listsOf } from '../../deployment/rendering';

export interface Trial {
  readonly edits: readonly FileEdit[];
  /** The new text of each edited file. */
  readonly texts: ReadonlyMap<string, string>;
  /** The resource of a finding, as it is after the edits. */
  fixedResource(evidence: Evidence): Resource | undefined;
}

/** Applies proposals to a copy of the files and checks again. They pass if they clear their findings and add none. */
export async function tryFixes(
  context: Context,
  before: Outcome,
  proposals: readonly Proposal[],
): Promise<Trial | undefined> {
  const edits = editsOf(context, proposals);
  if (!edits) return undefined;
  const byFile = groupBy(edits, ({ file }) => file);
  const texts = new Map([...byFile].map(([file, own]) => [file, applyEdits(textOf(context, file), own)]));
  const edited = { ...context, files: overlayFiles(context.files, texts), baseline: undefined };
  const after = await checkTarget(edited, before.target);
  const allowed = groupBy(before.findings.filter(tellsAgainstFix), signatureOf);
  for (const { finding } of proposals) allowed.get(signatureOf(finding))?.pop();
  if (after.findings.filter(tellsAgainstFix).some((finding) => !allowed.get(signatureOf(finding))?.pop()))
    return undefined;

  const fixedResource = ({ rendering, resource }: Evidence): Resource | undefined => {
    const index = rendering.resources.indexOf(resource);
    const fixed = after.renderings.find(({ name }) => name === rendering.name)?.resources[index];
    return fixed?.kind === resource.kind ? fixed : undefined;
  };
  const inCharts = proposals.filter(({ evidence }) => evidence.rendering.subject.kind === 'chart');
  const isAsMeant = [...groupBy(inCharts, ({ evidence }) => evidence.resource).values()].every((group) =>
    rendersAsMeant(group, fixedResource(group[0].evidence)),
  );
  if (!isAsMeant || losesSharedEntry(before, after, inCharts)) return undefined;
  // Any other fix is meant to change what is deployed.
  const effectless = proposals.filter(
    ({ fix, finding }) => fix.isAutomatic && finding.code !== 'overlay-diverges' && finding.code !== 'key-before-merge',
  );
  const edit = { before: context, after: edited, files: [...texts.keys()] };
  return (await harmsOtherRenders(edit, after, effectless)) ? undefined : { edits, texts, fixedResource };
}

/** One entry of the values may feed several lists, and be a repeat in only some of them. */
function losesSharedEntry(before: Outcome, after: Outcome, proposals: readonly Proposal[]): boolean {
  const removals = proposals.filter(
    ({ finding, fix }) => finding.code !== 'port-conflict' && fix.intents.some((intent) => intent.do === 'remove-item'),
  );
  const keys = new Set(removals.map(({ finding }) => finding.key));
  const uses = ({ renderings }: Outcome): number =>
    renderings
      .flatMap((rendering) => rendering.resources.flatMap((resource) => listsOf(rendering, resource)))
      .flatMap(({ entries }) => [...new Set(entries.map(({ key }) => key))].filter((key) => keys.has(key))).length;
  return keys.size > 0 && uses(after) < uses(before);
}

/** A fix may leave a valid pair, and what its deploy does is graded apart. */
function tellsAgainstFix({ code }: Finding): boolean {
  return code !== 'shared-merge-key' && code !== 'deploy-diverges' && code !== 'deploy-rejected';
}

function signatureOf({ code, resource, key, problem, at }: Finding): string {
  return JSON.stringify([code, resource, key, problem && [at.file, problem.kind]]);
}

/** An edit to a template can clear a finding and still spoil its neighbour. The rest of the object may change with it. */
function rendersAsMeant(proposals: readonly [Proposal, ...Proposal[]], fixed: Resource | undefined): boolean {
  const { root, source } = proposals[0].evidence.resource;
  if (root !== source.document.root) return fixed !== undefined;
  const edits = editsFor(
    source.document,
    proposals.flatMap(({ fix }) => fix.intents),
  );
  const meant = edits && parseDocument(applyEdits(source.document.text, edits)).root;
  return meant !== undefined && fixed !== undefined && changesAlike(toData(root), toData(meant), toData(fixed.root));
}

function changesAlike(before: Data | undefined, meant: Data | undefined, actual: Data | undefined): boolean {
  const partsOf = (data: Data | undefined): Map<string, Data> =>
    new Map(isMap(data) || Array.isArray(data) ? Object.entries(data) : []);
  const [old, wanted, got] = [partsOf(before), partsOf(meant), partsOf(actual)];
  const changed = [...wanted.keys()].filter((name) => !isDeepStrictEqual(old.get(name), wanted.get(name)));
  if (changed.length === 0 || old.size !== wanted.size) return isDeepStrictEqual(meant, actual);
  return changed.every((name) => changesAlike(old.get(name), wanted.get(name), got.get(name)));
}
