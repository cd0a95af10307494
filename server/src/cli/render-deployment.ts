import { UsageError } from '../base/problem';
import { asCode, firstFew, listed, quoted } from '../base/quote';
import type { Finding } from '../check/finding';
import { leavesGap } from '../check/result';
import { notChecked } from '../check/wording';
import { printObjects } from '../deployment/print';
import { renderDeployment } from '../deployment/render';
import type { Workspace } from '../workspace/report';

const MOST_NAMED = 4;

export interface PrintedDeployment {
  readonly text: string;
  /** Why that is not all that its tool would render. */
  readonly gaps: readonly Finding[];
}

/** The objects of the deployment with an id, or with a name that no other has. Throws `UsageError`. */
export async function printDeployment({ worklist, scope }: Workspace, wanted: string): Promise<PrintedDeployment> {
  await worklist.discoverAll(scope);
  const all = worklist
    .listItems(scope)
    .flatMap(({ task, deployment }) => (task === 'check' && deployment.tool ? deployment : []));
  const byId = all.filter(({ id }) => id === wanted);
  const matches = byId.length > 0 ? byId : all.filter(({ name }) => name === wanted);
  const [deployment, another] = matches;
  if (!deployment) {
    throw new UsageError(
      `No deployment has the id or name ${quoted(wanted)}. \`mergelint list --format json\` has the ids.`,
    );
  }
  if (another) {
    const ids = listed(
      firstFew(
        matches.map(({ id }) => asCode(id)),
        MOST_NAMED,
      ),
      'or',
    );
    throw new UsageError(`Several deployments are named ${quoted(wanted)}. Give an id: ${ids}.`);
  }
  const { context } = worklist;
  const { renderings, problems } = await renderDeployment(context, deployment, 'print');
  return {
    text: printObjects(deployment, renderings),
    gaps: problems.filter(leavesGap).map((problem) => notChecked(context, deployment.id, problem)),
  };
}
