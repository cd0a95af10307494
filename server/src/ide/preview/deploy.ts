import { createTwoFilesPatch } from 'diff';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import type { Finding } from '../../check/finding';
import { traceFinding } from '../../check/fix/fixes';
import { readHistories, refineDeploy } from '../../check/histories';
import { deployOver } from '../../check/history';
import { resolveDeploy } from '../../deployment/method';
import { identityOf } from '../../deployment/rendering';
import { labelOf, type Resource } from '../../kube/resource';
import { predict } from '../../predict/predict';
import { changeOf } from '../../rules/common/change';
import { printYaml } from '../../syntax/yaml/print';
import type { FileView } from '../session/session';
import type { Preview } from './preview';

export interface DeployPreviewRequest {
  readonly kind: 'deploy';
  readonly file: string;
  /** The id of the deployment or plain file. */
  readonly foundBy: string;
  readonly identity: string;
  /** The revision that it is deployed over. */
  readonly baseline: string;
  /** `Deployment/api`. */
  readonly label: string;
  /** `both` is a unified diff of the other two. */
  readonly side: 'written' | 'stored' | 'both';
}

/** Undefined for a finding that is not about a change. */
export async function requestDeployPreview(
  view: FileView,
  finding: Finding,
): Promise<DeployPreviewRequest | undefined> {
  const { baseline, foundBy } = finding;
  const inspection = baseline === undefined ? undefined : await view.inspect(finding);
  const resource = inspection && traceFinding(inspection, finding)?.evidence?.resource;
  if (!resource || baseline === undefined) return undefined;
  const object = { identity: identityOf(resource), label: printable(labelOf(resource)) };
  return { kind: 'deploy', file: view.file, foundBy, baseline, ...object, side: 'both' };
}

/** One object as it is written, and as a deploy over the baseline will store it. Both have the server's defaults. */
export async function deployPreview(view: FileView, request: DeployPreviewRequest): Promise<Preview> {
  const { context } = view;
  const { label, side } = request;
  const inspection = await view.inspect(request);
  const isWanted = (each: Resource): boolean => identityOf(each) === request.identity;
  // What an upgrade renders comes last.
  const rendering = inspection?.renderings.findLast(({ resources }) => resources.some(isWanted));
  const resource = rendering?.resources.find(isWanted);
  if (!inspection || !rendering || !resource) throw new UsageError(`${label} is no longer here.`);
  const { job, renderings, result } = inspection;
  const former = job.formers.find(({ baseline }) => baseline.ref === request.baseline) ?? job.formers.at(-1);
  const output = { renderings, problems: result.problems };
  const [history] = await readHistories(context, { ...job, formers: former ? [former] : [] }, output, result.reads);
  if (!history) throw new UsageError('There is no baseline to deploy over.');
  const past = await history.find(rendering, resource);
  if (past.kind === 'unseen' || past.kind === 'ambiguous')
    throw new UsageError(`What is deployed of ${label} cannot be seen.`);
  const stated = resolveDeploy(context, job.deployment, rendering)(resource);
  const usual = await refineDeploy([history], { rendering, resource, deploy: stated });
  const [deploy, before] = past.kind === 'known' ? [deployOver(past.version, usual), past.version.resource] : [usual];
  const prediction = predict(changeOf(rendering.table(resource.apiVersion, resource.kind), deploy, before, resource));
  const written = printYaml(prediction.written);
  const refusal = prediction.error
    ? `# The deploy is refused, and changes nothing: ${printable(prediction.error)}\n`
    : '';
  const stored = refusal + (prediction.stored ? printYaml(prediction.stored) : '');
  if (side !== 'both') return { text: side === 'written' ? written : stored };
  return { text: createTwoFilesPatch(`${label} as written`, `${label} as stored`, written, stored) };
}
