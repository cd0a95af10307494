import { SEVERITIES, type Severity } from '../base/codes';
import { groupBy } from '../base/group';
import { PathSet } from '../base/paths';
import { printable } from '../base/quote';
import { mergeFindings } from '../check/merge';
import type { DeploymentState } from '../check/result';
import { placeOf, type Place } from '../deployment/context';
import { labelDeployment, type Tool } from '../deployment/deployment';
import { listDeployment } from '../workspace/report';
import type { FileView, Session } from './session/session';

/** One line of `mergelint list`. */
export interface DeploymentRow {
  readonly id: string;
  readonly parent: string | undefined;
  /** Ids are unique within this folder. */
  readonly repository: string;
  readonly label: string;
  readonly tool: Tool;
  readonly at: Place;
  readonly state: DeploymentState | 'pending';
  /** Plain text, with code between backticks. */
  readonly reason: string | undefined;
  readonly isAccepted: boolean;
  readonly findings: Readonly<Record<Severity, number>>;
  readonly needsFetch: boolean;
  readonly hasBaseline: boolean;
}

/** Parents first. It waits for nothing. */
export function listDeploymentRows(session: Session): DeploymentRow[] {
  return [...groupBy(session.listResults(), ({ repository }) => repository)].flatMap(([repository, results]) => {
    const { worklist, baselines, root } = repository;
    const { context } = worklist;
    const shown = results.flatMap(
      ({ result }) => result?.findings.filter(({ problem, isHidden }) => !problem && !isHidden) ?? [],
    );
    const uses = mergeFindings(root, shown).flatMap(({ deployments, severity }) =>
      deployments.map((id) => `${severity} ${id}`),
    );
    const counts = groupBy(uses, (use) => use);
    return results.flatMap(({ item, result }): DeploymentRow | [] => {
      const { deployment, task } = item;
      const { id, parent, tool, declaredAt } = deployment;
      const [listed] = result ? listDeployment({ worklist, item, result }) : [];
      if (task !== 'check' || !tool || (result && !listed)) return [];
      return {
        id,
        parent,
        repository: root,
        label: printable(labelDeployment(deployment)),
        tool,
        at: placeOf(context, declaredAt),
        state: listed?.state ?? 'pending',
        reason: listed?.gap?.reason,
        isAccepted: listed?.isAccepted === true,
        findings: Object.fromEntries(
          SEVERITIES.map((each) => [each, counts.get(`${each} ${id}`)?.length ?? 0]),
        ) as DeploymentRow['findings'],
        needsFetch: [...(result?.remotes ?? []), ...(result?.formerRemotes ?? [])].some(
          ({ path }) => path === undefined,
        ),
        hasBaseline: baselines.length > 0,
      };
    });
  });
}

/** The deployments that read a file or are declared in it. */
export function listReaders({ file, repository: { worklist, scope } }: FileView): { id: string; label: string }[] {
  const own = new PathSet([file]);
  return worklist.listItems(scope).flatMap((item) => {
    const { task, deployment, node } = item;
    const result = worklist.resultOf(item);
    const isListed = task === 'check' && deployment.tool && (!result || result.state);
    const reads =
      isListed &&
      (own.overlaps(node.inputs.declaration) || (result?.reads.contents.has(file) ?? own.overlaps(node.inputs.all)));
    return reads ? { id: deployment.id, label: printable(labelDeployment(deployment)) } : [];
  });
}
