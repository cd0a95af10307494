import { UnreadableFile } from '../base/files';
import type { Problem } from '../base/problem';
import { renderChartSource } from './chart';
import type { Context } from './context';
import type { Declaration, Transform } from './deployment';
import { renderManifests } from './manifests';
import { objectsIn, type Rendering } from './rendering';

export interface DeploymentOutput {
  readonly renderings: readonly Rendering[];
  /** Those of the declaration, of its transforms and of each rendering. */
  readonly problems: readonly Problem[];
  /** Set for a chart's defaults that turn out to need other values, and so are not a deployment. */
  readonly isIncomplete?: boolean;
}

/** The objects of a deployment, with their origins. Throws `BadSettings`. */
export async function renderDeployment(context: Context, deployment: Declaration): Promise<DeploymentOutput> {
  const { source, transforms } = deployment;
  try {
    const output: Omit<DeploymentOutput, 'problems'> =
      source.kind === 'chart'
        ? renderChartSource(context, deployment, source)
        : { renderings: await renderManifests(context, deployment, source) };
    const { renderings } = output;
    const hasObjects = renderings.some(({ from, resources }) => from.kind !== 'values' && resources.length > 0);
    const problems = [
      ...deployment.problems,
      ...renderings.flatMap((rendering) => rendering.problems),
      ...(hasObjects ? transforms.flatMap((transform) => unapplied(transform, renderings)) : []),
    ];
    return { ...output, problems };
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return { renderings: [], problems: [...deployment.problems, error.problem] };
  }
}

const CHECK_THE_OUTPUT = "To check the result, pipe the tool's own output to `mergelint check -`.";

function unapplied(transform: Transform, renderings: readonly Rendering[]): Problem[] {
  if (transform.kind === 'namespace') return [];
  const isUsed =
    transform.kind === 'patches' || objectsIn(renderings).some(({ source }) => source.document.text.includes('${'));
  const cause = transform.kind === 'patches' ? 'These patches were not applied.' : 'Variables were not substituted.';
  return isUsed
    ? [
        {
          at: transform.at,
          kind: 'out-of-reach',
          need: transform.kind === 'patches' ? 'transform' : 'substitution',
          reason: `${cause} ${CHECK_THE_OUTPUT}`,
        },
      ]
    : [];
}
