import { runJob, type Inspection } from '../check/check';
import type { Finding } from '../check/finding';
import type { Context } from '../deployment/context';
import { computedValues, declaredValues } from '../deployment/values';
import { nearestChart, savedValuesFile } from '../helm/chart/layout';
import { toPlainData } from '../helm/go/data';
import { Dict } from '../helm/go/value';
import { asValuesFile } from '../helm/search/switches';
import { readUserValues } from '../helm/values/layers';
import { entryAt, findPaths, withValueAt } from '../helm/values/paths';
import type { FileView } from './session/session';

const MOST_RENDERS = 60;

/** A new file under `ci/` with the values that cause a finding, named after its key. */
export async function enablingValuesFile(
  view: FileView,
  finding: Finding,
): Promise<{ chart: string; file: string; text: string } | undefined> {
  const { context } = view;
  const { enablingSet, at, key = '', when } = finding;
  const chart = nearestChart(context.files, at.file);
  if (!enablingSet || chart === undefined) return undefined;
  let start = new Dict();
  if (when?.valuesFiles.length) {
    const inspection = await view.inspect(finding);
    if (!inspection) return undefined;
    const all = readUserValues(context.helm, context.files, declaredValues({ ...when, set: [] }));
    start = await keepNeeded(all, (values) => showsRepeat(context, inspection, finding, values));
  }
  for (let number = 1; ; number++) {
    const file = savedValuesFile(chart, key, number);
    if (context.files.kind(file) === undefined) return { chart, file, text: asValuesFile(enablingSet, start) };
  }
}

/** The search may have started from a values file, which the new one has to do without. */
async function keepNeeded(all: Dict, suffices: (values: Dict) => Promise<boolean>): Promise<Dict> {
  let [kept, renders] = [all, 0];
  for (const path of findPaths(all, () => true)) {
    const fewer = withValueAt(kept, path, undefined);
    if (entryAt(kept, path) && renders++ < MOST_RENDERS && (await suffices(fewer))) kept = fewer;
  }
  return kept;
}

async function showsRepeat(
  context: Context,
  { job }: Inspection,
  { key, list, at, enablingSet: set = [] }: Finding,
  values: Dict,
): Promise<boolean> {
  const { deployment } = job;
  const source = {
    ...deployment.source,
    values: [computedValues(toPlainData(values), at), ...declaredValues({ valuesFiles: [], set })],
    alternatives: undefined,
  };
  const { result } = await runJob(context, { ...job, task: 'check', deployment: { ...deployment, source } });
  return result.state === 'checked' && result.findings.some((other) => other.key === key && other.list === list);
}
