import type { PredictInput } from '../predict/sides';
import { decodeText } from '../../base/encoding';
import { UsageError } from '../../base/problem';
import { predictionAsJson, predictionAsText } from '../formats/prediction';
import { STANDARD_INPUT_ARGUMENT, type Invocation, type SelectionFlags } from '../invocation';
import { Status } from '../status';

interface PredictFlags extends SelectionFlags {
  readonly format: 'text' | 'json';
  readonly release?: string;
  readonly namespace?: string;
  readonly forceConflicts?: boolean;
  readonly strict?: boolean;
  readonly cache: boolean;
}

export async function predict(
  invocation: Invocation,
  before: string,
  after: string,
  { values, set, deploy, deployedWith, release, namespace, forceConflicts, format, strict, cache }: PredictFlags,
): Promise<Status> {
  const { terminal, service } = invocation;
  if (before === STANDARD_INPUT_ARGUMENT && after === before) {
    throw new UsageError('Only one of BEFORE and AFTER can be standard input.');
  }
  const versionAt = async (path: string): Promise<PredictInput> =>
    path === STANDARD_INPUT_ARGUMENT ? { input: decodeText(await terminal.read()) } : { path };
  const report = await service.predict({
    before: await versionAt(before),
    after: await versionAt(after),
    valuesFiles: values,
    set,
    method: deploy,
    deployedWith,
    release: { release, namespace },
    forceConflicts,
    usesCache: cache,
  });
  terminal.print((format === 'json' ? predictionAsJson : predictionAsText)(invocation, report));
  const isSkipped = strict && report.notChecked.some(({ problem }) => problem?.kind !== 'assumed');
  if (report.objects.length === 0 || isSkipped) return Status.trouble;
  return report.objects.every(({ verdict }) => verdict === 'ok') ? Status.clean : Status.findings;
}
