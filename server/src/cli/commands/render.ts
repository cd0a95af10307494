import type { RenderRequest } from '../render-chart';
import type { Invocation, SelectionFlags } from '../invocation';
import { Status } from '../status';

type RenderFlags = Pick<SelectionFlags, 'values'> & Omit<RenderRequest, 'chart' | 'valuesFiles'>;

export async function render(
  { terminal, service }: Invocation,
  chart: string,
  { values, apiVersions, ...flags }: RenderFlags,
): Promise<Status> {
  const listed = apiVersions?.flatMap((versions) => versions.split(','));
  terminal.print(await service.render({ ...flags, chart, valuesFiles: values, apiVersions: listed }));
  return Status.clean;
}
