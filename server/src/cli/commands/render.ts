import { UsageError } from '../../base/problem';
import { headline } from '../formats/text';
import type { Invocation, SelectionFlags } from '../invocation';
import type { ChartRenderRequest } from '../render-chart';
import { Status } from '../status';

interface RenderFlags extends Pick<SelectionFlags, 'values'>, Omit<ChartRenderRequest, 'chart' | 'valuesFiles'> {
  readonly deployment?: string;
}

export async function render(
  invocation: Invocation,
  path: string | undefined,
  { values, apiVersions, deployment, ...flags }: RenderFlags,
): Promise<Status> {
  const { terminal, service } = invocation;
  if (deployment !== undefined) {
    const { text, gaps } = await service.renderDeployment(path ?? '.', deployment);
    terminal.print(text);
    for (const gap of gaps) terminal.warn(`${headline(invocation, gap)}\n`);
    const hasFailed = gaps.some(({ problem }) => problem?.kind === 'broken') || (text === '' && gaps.length > 0);
    return hasFailed ? Status.trouble : Status.clean;
  }
  if (path === undefined) throw new UsageError('Name a chart, or a deployment with --deployment.');
  const listed = apiVersions?.flatMap((versions) => versions.split(','));
  terminal.print(await service.renderChart({ ...flags, chart: path, valuesFiles: values, apiVersions: listed }));
  return Status.clean;
}
