import { asJson, deploymentsAsJson } from '../formats/json';
import { deploymentsAsTree } from '../formats/tree';
import { unpairedAsHint, unpairedAsJson } from '../formats/unpaired';
import { selectionOf, type Invocation } from '../invocation';
import { withProgress } from '../progress';
import { Status } from '../status';

export async function list(
  invocation: Invocation,
  paths: string[],
  { format, cache }: { format: 'text' | 'json'; cache: boolean },
): Promise<Status> {
  const { terminal, service } = invocation;
  const selection = { ...(await selectionOf(terminal, paths, {})), usesCache: cache };
  const report = await withProgress(terminal, 'Rendering', (onProgress) => service.list(selection, onProgress));
  const unpaired = report.listUnpairedValues();
  terminal.print(
    format === 'json'
      ? asJson({
          version: 1,
          deployments: deploymentsAsJson(invocation, report),
          unpairedValues: unpairedAsJson(invocation, unpaired),
        })
      : deploymentsAsTree(invocation, report) + unpairedAsHint(invocation, unpaired),
  );
  return Status.clean;
}
