import { createTwoFilesPatch } from 'diff';
import { labelOf } from '../../kube/resource';
import { predict } from '../../predict/predict';
import { changeOf } from '../../rules/common/change';
import { printYaml } from '../../syntax/yaml/print';
import { recordingFiles } from '../../base/files';
import { UsageError } from '../../base/problem';
import { printable } from '../../base/quote';
import type { Target } from '../../workspace/targets';
import type { Context } from '../../deployment/context';
import type { Finding } from '../../check/finding';
import { formerVersions } from '../../check/former';
import { deployIn } from '../../check/run-rules';
import { renderTarget } from '../../deployment/render';
import { identityOf } from '../../deployment/rendering';
import type { Preview } from './preview';

export interface DeployRequest {
  readonly kind: 'deploy';
  readonly file: string;
  readonly target: Target;
  readonly rendering: string;
  readonly identity: string;
  /** `Deployment/api`. */
  readonly label: string;
  /** `both` is a unified diff of the other two. */
  readonly side: 'written' | 'stored' | 'both';
}

/** Undefined for a finding that is not about a change. */
export function deployPreviewOf({ code, evidence }: Finding): DeployRequest | undefined {
  if (!evidence || (code !== 'deploy-diverges' && code !== 'deploy-rejected')) return undefined;
  const { target, rendering, resource } = evidence;
  const object = { rendering: rendering.name, identity: identityOf(resource), label: printable(labelOf(resource)) };
  return { kind: 'deploy', file: target.file, target, ...object, side: 'both' };
}

/** One object as it is written, and as a deploy over the baseline will store it. Both have the server's defaults. */
export async function deployPreview(context: Context, request: DeployRequest): Promise<Preview> {
  const { target, label, side } = request;
  const reads = new Set<string>();
  const renderings = await renderTarget({ ...context, files: recordingFiles(context.files, reads) }, target);
  const rendering = renderings.find(({ name }) => name === request.rendering);
  const resource = rendering?.resources.find((each) => identityOf(each) === request.identity);
  if (!rendering || !resource) throw new UsageError(`${label} is no longer here.`);
  if (!context.baseline) throw new UsageError('There is no baseline to deploy over.');
  const before = (await formerVersions(context, context.baseline, target, reads))(rendering, resource);
  const schema = rendering.table(resource.apiVersion, resource.kind);
  const prediction = predict(changeOf(schema, deployIn(context, target, rendering)(resource), before, resource));
  const written = printYaml(prediction.written);
  const refusal = prediction.error
    ? `# The deploy is refused, and changes nothing: ${printable(prediction.error)}\n`
    : '';
  const stored = refusal + (prediction.stored ? printYaml(prediction.stored) : '');
  if (side !== 'both') return { text: side === 'written' ? written : stored };
  return { text: createTwoFilesPatch(`${label} as written`, `${label} as stored`, written, stored) };
}
