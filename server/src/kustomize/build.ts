import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { dirname } from 'pathe';
import type { TracedDocument } from '../kube/resource';
import type { SchemaTable } from '../kube/shape';
import { failureOf } from './failure';
import { gatherBuild, type BuildPlan } from './gather';
import { traceOutput } from './trace';
import type { DocumentCache } from '../syntax/yaml/documents';
import { decodeText } from '../base/encoding';
import type { Files } from '../base/files';
import type { Host, ProgramResult } from '../base/host';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';

interface OverlayBuild {
  readonly documents: readonly TracedDocument[];
  readonly problems: readonly Problem[];
}

export type OverlayBuilder = (
  files: Files,
  kustomizationFile: string,
  workspaceRoot: string,
  table: SchemaTable,
) => Promise<OverlayBuild>;

const NO_PROGRAM =
  'The overlay was not built, as neither kustomize nor kubectl can be run here. Its files were checked one by one.';

/** Builds overlays with the user's own program, on a copy of the files as a view has them. */
export function createOverlayBuilder(host: Host, documents: DocumentCache): OverlayBuilder {
  const results = new LRUCache<string, ProgramResult>({
    maxSize: 64_000_000,
    sizeCalculation: ({ stdout, stderr }) => stdout.length + stderr.length + 200,
  });
  return async (files, kustomizationFile, workspaceRoot, table) => {
    const reader = { documents, files };
    const plan = gatherBuild(reader, kustomizationFile, workspaceRoot);
    const unbuilt = (problems: readonly Problem[]): OverlayBuild => ({ documents: [], problems });
    const obstacles = plan.problems.filter(({ kind }) => kind !== 'assumed');
    if (obstacles.length > 0) return unbuilt(obstacles);
    // kustomize refuses a kustomization that lists nothing, but then nothing goes unchecked.
    if (plan.copy.size === 1) return { documents: [], problems: [] };

    const digest = digestOf(plan);
    const result = results.get(digest) ?? (await runKustomize(host, plan, workspaceRoot));
    if (!result) return unbuilt([{ at: startOfFile(kustomizationFile), reason: NO_PROGRAM, kind: 'out-of-reach' }]);
    results.set(digest, result);
    if (result.isOverdue) {
      const reason = `The overlay was not built: ${result.stderr}.`;
      return unbuilt([{ at: startOfFile(kustomizationFile), reason, kind: 'broken' }]);
    }
    if (result.status !== 0) return unbuilt([failureOf(plan, result.stderr)]);
    const output = traceOutput(reader, table, plan, decodeText(result.stdout));
    return { documents: output, problems: plan.problems };
  };
}

async function runKustomize(
  host: Host,
  { kustomization, folder, copy }: BuildPlan,
  root: string,
): Promise<ProgramResult | undefined> {
  // Flux builds with this flag, and the copy holds no path that leads out of it.
  const args = [`./${folder}`, '--load-restrictor', 'LoadRestrictionsNone'];
  const source = { root, folder: dirname(kustomization) };
  return (
    (await host.runOnCopy('kustomize', ['build', ...args], copy, source)) ??
    (await host.runOnCopy('kubectl', ['kustomize', ...args], copy, source))
  );
}

function digestOf({ folder, copy }: BuildPlan): string {
  const hash = createHash('sha256').update(folder);
  for (const [path, bytes] of copy) hash.update(`\0${path}\0${bytes.length}\0`).update(bytes);
  return hash.digest('hex');
}
