import { UnreadableFile } from '../base/files';
import { UsageError, type Problem } from '../base/problem';
import type { Context } from './context';
import type { Declaration, Transform } from './deployment';
import { objectsIn, type Rendering } from './rendering';
import { renderTransformed } from './transform';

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
  const { transforms } = deployment;
  try {
    const output = await renderTransformed(context, deployment, purpose);
    const { renderings } = output;
    const hasObjects = renderings.some(({ from, resources }) => from.kind !== 'values' && resources.length > 0);
    const problems = [
      ...deployment.problems,
      ...renderings.flatMap((rendering) => rendering.problems),
      ...(hasObjects ? transforms.flatMap((transform) => unapplied(transform, renderings)) : []),
    ];
    return { ...output, problems };
  } catch (error) {
    // What a GitOps object asks of Helm is the repository's fault, and must not end the run as a bad flag does.
    if (error instanceof UsageError && deployment.tool !== 'helm') {
      return { renderings: [], problems: [{ at: deployment.declaredAt, kind: 'broken', reason: error.message }] };
    }
    if (!(error instanceof UnreadableFile)) throw error;
    return { renderings: [], problems: [...deployment.problems, error.problem] };
  }
}

const CHECK_THE_OUTPUT = "To check the result, pipe the tool's own output to `mergelint check -`.";

const CAUSES = {
  patches: 'These patches were not applied.',
  component: 'This component was not applied.',
  substitution: 'Variables were not substituted.',
};

function unapplied(transform: Transform, renderings: readonly Rendering[]): Problem[] {
  if (transform.kind === 'namespace' || transform.kind === 'kustomize') return [];
  const { kind, at } = transform;
  const hasVariables = (): boolean => objectsIn(renderings).some(({ source }) => source.document.text.includes('${'));
  if (transform.kind === 'substitution' && !transform.isInherited && !hasVariables()) return [];
  const reason = `${CAUSES[kind]} ${CHECK_THE_OUTPUT}`;
  return [{ at, kind: 'out-of-reach', need: kind === 'substitution' ? kind : 'transform', reason }];
}
