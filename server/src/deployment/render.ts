import { UnreadableFile } from '../base/files';
import { UsageError, type Problem } from '../base/problem';
import type { Context } from './context';
import type { Declaration } from './deployment';
import type { Rendering } from './rendering';
import { substitute } from './substitution/substitute';
import { renderTransformed } from './transform';
import { excuseFailures, findEncryptedObjects } from './unknowns';

export interface DeploymentOutput {
  readonly renderings: readonly Rendering[];
  /** Those of the declaration, of its transforms and of each rendering. */
  readonly problems: readonly Problem[];
  /** Set for a chart's defaults that turn out to need other values, and so are not a deployment. */
  readonly isIncomplete?: boolean;
  /** Set where its kustomize transforms could not be applied. The last rendering is then the build that failed. */
  readonly isUntransformed?: boolean;
}

/** The objects of a deployment, with their origins. Throws `BadSettings`. */
export async function renderDeployment(
  context: Context,
  deployment: Declaration,
  purpose: 'check' | 'print' = 'check',
): Promise<DeploymentOutput> {
  if (deployment.omitted) throw new TypeError('The values of a declaration were not restored.');
  try {
    const output = await renderTransformed(context, deployment, purpose);
    const excused = output.renderings.map((rendering) => excuseFailures(deployment, rendering));
    const { renderings, problems: unknown } = substitute(context, deployment, excused);
    const problems = [
      ...deployment.problems,
      ...renderings.flatMap((rendering) => rendering.problems),
      ...unknown,
      ...(deployment.tool ? findEncryptedObjects(renderings) : []),
    ];
    return { ...output, renderings, problems };
  } catch (error) {
    // What a GitOps object asks of Helm is the repository's fault, and must not end the run as a bad flag does.
    if (error instanceof UsageError && deployment.tool !== 'helm') {
      return { renderings: [], problems: [{ at: deployment.declaredAt, kind: 'broken', reason: error.message }] };
    }
    if (!(error instanceof UnreadableFile)) throw error;
    return { renderings: [], problems: [...deployment.problems, error.problem] };
  }
}
