import { isDeepStrictEqual } from 'node:util';
import { EditedFiles } from '../../base/edited-files';
import { groupBy } from '../../base/group';
import { applyEdits, type FileEdit } from '../../base/span';
import { textOf, type Context } from '../../deployment/context';
import { needsKustomize } from '../../deployment/deployment';
import { editsFor } from '../../edit/apply-intent';
import { checkValuesSchema } from '../../helm/render';
import { isMap, type Data } from '../../kube/data';
import type { Resource } from '../../kube/resource';
import { parseDocument } from '../../syntax/yaml/parse';
import { toData } from '../../syntax/yaml/tree';
import { runJob, type Inspection } from '../check';
import type { Evidence, Finding } from '../finding';
import { editsForFixes, type ProposedFix } from './edits';
import { effectOnObject, findEffect, type Effect, type FixScope, type ReadingDeployment } from './effects';
import { checkExcerpt } from './excerpt';

/** Some fixes, applied to a copy of the files. */
export interface FixTrial {
  readonly scope: FixScope;
  readonly proposals: readonly ProposedFix[];
  readonly edits: readonly FileEdit[];
  /** The new text of each edited file. */
  readonly texts: ReadonlyMap<string, string>;
  /** Set where the one edited object was checked alone. */
  readonly excerpt: ReturnType<typeof checkExcerpt>;
  /** The fixes' own deployment first, and the slow ones last. */
  readonly readers: readonly ReadingDeployment[];
  /** Rendered on the first call. */
  effectOn(reader: ReadingDeployment): Promise<Effect | undefined>;
  /** The resource of a finding, as it is after the edits. */
  fixedResource(evidence: Evidence): Resource | undefined;
}

/** Undefined unless a new check shows that the fixes clear their findings, and add none. */
export async function tryFixes(
  scope: FixScope,
  before: Inspection,
  proposals: readonly ProposedFix[],
): Promise<FixTrial | undefined> {
  const { context } = scope;
  const edits = editsForFixes(context, proposals);
  if (!edits) return undefined;
  const byFile = groupBy(edits, ({ file }) => file);
  const texts = new Map([...byFile].map(([file, own]) => [file, applyEdits(textOf(context, file), own)]));
  const edited = { ...context, files: new EditedFiles(context.files, texts) };
  const files = [...texts.keys()];
  const isOwn = ({ job }: ReadingDeployment): boolean => job.deployment.id === before.job.deployment.id;
  const rank = (reader: ReadingDeployment): number =>
    isOwn(reader) ? 0 : 1 + Number(needsKustomize(reader.job.deployment));
  const readers = (await scope.findReaders(files, edited.files)).sort((a, b) => rank(a) - rank(b));
  const deployment = readers.find(isOwn)?.after;
  if (!deployment) return undefined;

  const excerpt = readers.find(isOwn)?.isRedeclared ? undefined : tryInExcerpt(context, proposals, edits);
  if (excerpt?.after.isBroken) return undefined;
  const after = excerpt
    ? { findings: excerpt.after.findings, renderings: [] }
    : await runJob(
        { ...edited, skipsSlowProofs: true },
        { ...before.job, deployment, formers: [], cluster: undefined },
      );
  const allowed = groupBy((excerpt?.before ?? before).findings.filter(tellsAgainstFix), signatureOf);
  for (const { finding } of proposals) allowed.get(signatureOf(finding))?.pop();
  // A value that was lost may well bring a repeat with it, which is then shown.
  const isRevealing = proposals.some(({ finding }) => finding.code === 'unread-value');
  const added = after.findings.filter((finding) => tellsAgainstFix(finding) && (!isRevealing || finding.problem));
  if (added.some((finding) => !allowed.get(signatureOf(finding))?.pop())) return undefined;

  const fixedResource = ({ rendering, resource }: Evidence): Resource | undefined => {
    const fixed =
      excerpt?.after.resources[0] ??
      after.renderings[before.renderings.indexOf(rendering)]?.resources[rendering.resources.indexOf(resource)];
    return fixed?.kind === resource.kind ? fixed : undefined;
  };
  const inCharts = proposals.filter(({ evidence }) => evidence.rendering.from.kind === 'chart');
  const isAsMeant = [...groupBy(inCharts, ({ evidence }) => evidence.resource).values()].every((group) =>
    rendersAsMeant(group, fixedResource(group[0].evidence)),
  );
  if (!isAsMeant) return undefined;
  if (proposals[0]?.move && isRefusedBySchema(edited, after) && !isRefusedBySchema(context, before)) return undefined;
  const effects = new Map<ReadingDeployment, Promise<Effect | undefined>>();
  const effectOn = (reader: ReadingDeployment): Promise<Effect | undefined> => {
    const effect =
      effects.get(reader) ??
      (excerpt && isOwn(reader)
        ? effectOnObject(scope, reader.job, proposals[0]!.evidence, excerpt.after.resources)
        : findEffect(scope, edited, files, reader));
    effects.set(reader, effect);
    return effect;
  };
  return { scope, proposals, edits, texts, excerpt, readers, effectOn, fixedResource };
}

/** For fixes of one object whose findings also show when it stands alone. */
function tryInExcerpt(
  context: Context,
  proposals: readonly ProposedFix[],
  edits: readonly FileEdit[],
): FixTrial['excerpt'] {
  const [first] = proposals;
  if (!first || proposals.some(({ evidence }) => evidence.resource !== first.evidence.resource)) return undefined;
  const excerpt = checkExcerpt(context, first.evidence, edits);
  const shown = new Set(excerpt?.before.findings.map(signatureOf));
  return proposals.every(({ finding }) => !tellsAgainstFix(finding) || shown.has(signatureOf(finding)))
    ? excerpt
    : undefined;
}

function isRefusedBySchema({ helm, files }: Context, { renderings: [first] }: Pick<Inspection, 'renderings'>): boolean {
  return first?.from.kind === 'chart' && checkValuesSchema(helm, files, first.from.request) !== undefined;
}

/** A fix may leave a valid pair or an idle value, and what its deploy does is graded apart. */
function tellsAgainstFix({ code, severity }: Finding): boolean {
  // What is only info here is about a Helm that the deployment does not use.
  if (code === 'exclusive-fields') return severity !== 'info';
  return !['shared-merge-key', 'deploy-diverges', 'deploy-rejected', 'unread-value'].includes(code);
}

function signatureOf({ code, resource, key, problem, at }: Finding): string {
  return JSON.stringify([code, resource, key, problem && [at.file, problem.kind]]);
}

/** An edit to a template can clear a finding and still spoil its neighbour. The rest of the object may change with it. */
function rendersAsMeant(proposals: readonly [ProposedFix, ...ProposedFix[]], fixed: Resource | undefined): boolean {
  const [{ move, evidence }] = proposals;
  if (move) return fixed !== undefined && move.isDone(fixed);
  const { root, source } = evidence.resource;
  // An override is written in values, where it spoils no line.
  const intents = proposals.flatMap(({ fix }) => fix.intents).filter((intent) => !('beside' in intent));
  if (root !== source.document.root || intents.length === 0) return fixed !== undefined;
  const edits = editsFor(source.document, intents);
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
