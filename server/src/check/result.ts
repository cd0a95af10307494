import type { Problem } from '../base/problem';
import type { Reads } from '../base/reads';
import { isAboutDependency } from '../deployment/chart';
import { objectsIn, type RenderedFrom, type Rendering } from '../deployment/rendering';
import type { RemoteUse } from '../remote/source';
import type { Finding } from './finding';

/** What is kept of a check once its objects are let go. It is plain data. */
export interface CheckResult {
  readonly findings: readonly Finding[];
  /** Why it is partial or not checked, the gravest first. */
  readonly problems: readonly Problem[];
  /** Undefined where it turned out not to be a deployment. */
  readonly state: DeploymentState | undefined;
  /** Whether its output declares deployments. */
  readonly hasChildren: boolean;
  /** Set where `skipsSlowProofs` has left something out. */
  readonly isUnfinished?: boolean;
  /** The remote sources that it uses, downloaded or not. */
  readonly remotes: readonly RemoteUse[];
  /** Those of its old versions. */
  readonly formerRemotes: readonly RemoteUse[];
  readonly reads: Reads;
  /** For each file, render, overlay or set of values that held something to check, how many objects. */
  readonly rendered: readonly { readonly kind: RenderedFrom['kind']; readonly objects: number }[];
  /** The folders of the subcharts that its values turn off. */
  readonly disabledSubcharts: readonly string[];
}

/** `checked` means that it was rendered as its tool would render it. */
export type DeploymentState = 'checked' | 'partial' | 'not-checked';

/** A dependency that was taken from the repository, in a version that fits, leaves no gap. */
export function leavesGap(problem: Problem): boolean {
  return problem.kind !== 'assumed' || !isAboutDependency(problem);
}

/** Whether all that keeps a deployment from being checked is silenced. */
export function isSilenced({ problems, findings }: CheckResult): boolean {
  return problems.length > 0 && !findings.some(({ problem }) => problem && leavesGap(problem));
}

export function summarise(
  renderings: readonly Rendering[],
  all: readonly Problem[],
): Pick<CheckResult, 'problems' | 'state' | 'rendered' | 'disabledSubcharts'> {
  const rank = ({ kind }: Problem): number => ['broken', 'out-of-reach', 'assumed'].indexOf(kind);
  const problems = all.filter(leavesGap).sort((a, b) => rank(a) - rank(b));
  const incomplete = objectsIn(renderings).length > 0 ? 'partial' : 'not-checked';
  return {
    problems,
    state: problems.length === 0 ? 'checked' : incomplete,
    rendered: renderings.flatMap(({ from, resources }): CheckResult['rendered'] => {
      if (from.kind === 'chart' && from.request.isUpgrade) return [];
      if (from.kind !== 'values') return resources.length > 0 ? [{ kind: from.kind, objects: resources.length }] : [];
      return [...from.lists.values()].some(({ length }) => length > 0) ? [{ kind: from.kind, objects: 0 }] : [];
    }),
    disabledSubcharts: renderings.flatMap(({ from }) => (from.kind === 'chart' ? from.render.disabled : [])),
  };
}
