import type { Reads } from '../base/reads';
import type { Context } from '../deployment/context';
import type { DeploymentOutput } from '../deployment/render';
import type { Deploy } from '../kube/deploy';
import type { Job } from './check';
import { readClusterHistory } from './cluster-history';
import type { FindingContext } from './finding';
import { readHistory, type History } from './history';

export function hasBaseline({ formers, cluster }: Job): boolean {
  return formers.length > 0 || cluster !== undefined;
}

/** The past of a job's deployment at each of its baselines. `reads` is what today's render read. */
export async function readHistories(
  context: Context,
  { deployment, formers, cluster }: Job,
  output: DeploymentOutput,
  reads: Reads,
): Promise<History[]> {
  const histories: History[] = [];
  for (const former of formers) histories.push(await readHistory(context, former, deployment, output, reads));
  if (cluster) histories.push(await readClusterHistory(context, cluster, deployment, output));
  return histories;
}

/** How an object is deployed, with what a cluster shows of that. */
export async function refineDeploy(
  histories: readonly History[],
  { rendering, resource, deploy }: Omit<FindingContext, 'deployment'>,
): Promise<Deploy> {
  return histories.find(({ isLive }) => isLive)?.refineDeploy?.(rendering, resource, deploy) ?? deploy;
}
