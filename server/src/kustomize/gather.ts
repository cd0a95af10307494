import { basename, dirname, join } from 'pathe';
import { UnreadableFile } from '../base/files';
import { startOfFile, type SourceSpan } from '../base/span';
import type { Reader } from '../helm/embedded';
import { withAddition } from './addition';
import { gatherObjects } from './gather-files';
import { gatherFields, gatherKustomization, listFolder, register } from './gather-kustomization';
import { treeOf, type Gathering } from './gathering';
import { withinRoot } from './locate';
import { NotAvailable, UNAVAILABLE } from './omissions';
import type { BuildPlan, Exclusions, GatheredKustomization } from './plan';
import type { Addition, BuildRequest, GeneratedSource } from './request';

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
    withheldSchemas: [],
    usedSchemas: new Set(),
    omissions: [],
    chartProblems: [],
    hasMarkedChart: false,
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

/** A kustomization that only a tool writes. It lies apart in the copy, so that it is above none that it lists. */
function gatherGenerated(
  state: Gathering,
  addition: Addition,
  listResources: (user: GatheredKustomization) => string[],
): GatheredKustomization {
  const own = register(state, `generated-${state.plan.gathered.size}`, withAddition(undefined, addition));
  own.generatedResources.push(...listResources(own));
  gatherFields(state, own, addition.folder);
  return own;
}

function listSource(state: Gathering, user: GatheredKustomization, at: SourceSpan, source: GeneratedSource): string[] {
  user.isPartial = source.isPartial;
  const folders = source.kustomizations.map((file) =>
    listFolder(state, user, startOfFile(file), gatherKustomization(state, resolveKustomization(state, file), { user })),
  );
  return source.documents.length > 0 ? [gatherObjects(state, user, at, source.documents), ...folders] : folders;
}
