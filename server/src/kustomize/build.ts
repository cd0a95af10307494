import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { dirname } from 'pathe';
import { ReadKey } from '../base/reads';
import type { TracedDocument } from '../kube/resource';
import { explainFailure } from './failure';
import { gatherBuild } from './gather';
import { PIPE_THE_BUILD, reportOmissions } from './omissions';
import type { BuildPlan, Exclusions } from './plan';
import type { BuildRequest } from './request';
import { excludeFailedPart } from './retry';
import { EVERY_CRD, keepSchemas, restoreSchemas } from './schemas';
import { traceOutput } from './trace';
import type { DocumentCache } from '../syntax/yaml/documents';
import { decodeText } from '../base/encoding';
import type { Files } from '../base/files';
import type { CopySource, Host, ProgramResult } from '../base/host';
import { isInside } from '../base/paths';
import type { Problem } from '../base/problem';

export interface OverlayBuild {
  readonly documents: readonly TracedDocument[];
  readonly problems: readonly Problem[];
  /** True also where parts were left out, as `problems` then says. */
  readonly isBuilt: boolean;
  /** The documents as kustomize printed them. */
  readonly text: string;
}

export type OverlayBuilder = (files: Files, request: BuildRequest) => Promise<OverlayBuild>;

const NO_PROGRAM = 'as neither kustomize nor kubectl can be run here. Install one of them.';

/** Each failure names only one entry, so an overlay of a remote base takes a run for each of its patches. */
const MOST_RUNS = 100;

/** Builds overlays with the user's own program, on a copy of the files as a view has them. */
export function createOverlayBuilder(host: Host, documents: DocumentCache): OverlayBuilder {
  const results = new LRUCache<string, ProgramResult>({
    maxSize: 64_000_000,
    sizeCalculation: ({ stdout, stderr }) => stdout.length + stderr.length + 200,
  });
  return async (files, request) => {
    const reader = { documents, files };
    const exclusions: Exclusions = { entries: new Set(), files: new Map(), builtSchemas: new Set() };
    const outcome = typeof request.source === 'string' ? 'The overlay was not built' : 'These changes were not applied';
    for (let run = 1; ; run++) {
      const plan = gatherBuild(reader, request, exclusions);
      const unbuilt = (reason: string, kind: Problem['kind'], need?: Problem['need']): OverlayBuild =>
        notBuilt([{ at: plan.at, reason, kind, need }]);
      if (run > MOST_RUNS) {
        const cause = `${MOST_RUNS} or more of its entries depend on a part that is not available`;
        return unbuilt(`${outcome}: ${cause}. ${PIPE_THE_BUILD}`, 'out-of-reach', 'overlay-part');
      }
      const omitted = [...reportOmissions(plan.omissions, 'not-built'), ...plan.chartProblems];
      if (plan.faults.length > 0 || leavesNothingToCheck(plan)) return notBuilt([...plan.faults, ...omitted]);
      // kustomize refuses a kustomization that lists nothing, but then nothing goes unchecked.
      if (plan.copy.size === 1 && omitted.length === 0) return { documents: [], problems: [], isBuilt: true, text: '' };

      if (keepSchemas(exclusions, plan, plan.usedSchemas)) continue;

      const digest = hashCopy(plan);
      const source = {
        root: request.root,
        folder: isInside(request.root, plan.at.file) ? dirname(plan.at.file) : request.root,
      };
      request.reads?.contents.add(ReadKey.kustomize + source.folder);
      const result = results.get(digest) ?? (await runKustomize(host, plan, source));
      // kustomize names what it refuses. A version manager's shim may have it to run the next time.
      const isAnswered = result && (result.status === 0 || (!result.isOverdue && /^error:/im.test(result.stderr)));
      if (!isAnswered) request.reads?.contents.add(ReadKey.unrepeatable);
      if (!result) return unbuilt(`${outcome}, ${NO_PROGRAM}`, 'out-of-reach', 'kustomize');
      results.set(digest, result);
      if (result.isOverdue) return unbuilt(`${outcome}: ${result.stderr}.`, 'broken');
      const printed = result.status === 0 ? restoreSchemas(plan, decodeText(result.stdout)) : undefined;
      if (printed === undefined) {
        if (result.status !== 0 && excludeFailedPart(exclusions, plan, result.stderr)) continue;
        // No failure is reported that a withheld schema may have caused.
        if (keepSchemas(exclusions, plan, new Set([EVERY_CRD]))) continue;
        return notBuilt([explainFailure(plan, result.stderr), ...omitted]);
      }
      const output = traceOutput(reader, request.table, plan, printed);
      if (output.length === 0 && omitted.length > 0) return notBuilt(omitted);
      // Unlike `join`, this copies nothing until the text is printed.
      const text = output.reduce((all, { document }, index) => `${all}${index > 0 ? '---\n' : ''}${document.text}`, '');
      const problems = [...reportOmissions(plan.omissions, 'built'), ...plan.chartProblems];
      return { documents: output, problems, isBuilt: true, text };
    }
  };
}

function notBuilt(problems: readonly Problem[]): OverlayBuild {
  return { documents: [], problems, isBuilt: false, text: '' };
}

function leavesNothingToCheck({ omissions, chartProblems, inputs, kustomizations }: BuildPlan): boolean {
  const hasObjects =
    inputs.some(({ role }) => role === 'resource') ||
    kustomizations.some(({ document }) => /generator/i.test(document.text));
  if (!hasObjects) return omissions.length + chartProblems.length > 0;
  return omissions.some(({ effect }) => effect === 'changes-build');
}

async function runKustomize(
  host: Host,
  { folder, copy }: BuildPlan,
  source: CopySource,
): Promise<ProgramResult | undefined> {
  // Flux builds with this flag, and the copy holds no path that leads out of it.
  const args = [`./${folder}`, '--load-restrictor', 'LoadRestrictionsNone'];
  return (
    (await host.runOnCopy('kustomize', ['build', ...args], copy, source)) ??
    (await host.runOnCopy('kubectl', ['kustomize', ...args], copy, source))
  );
}

function hashCopy({ folder, copy }: BuildPlan): string {
  const hash = createHash('sha256').update(folder);
  for (const [path, bytes] of copy) hash.update(`\0${path}\0${bytes.length}\0`).update(bytes);
  return hash.digest('hex');
}
