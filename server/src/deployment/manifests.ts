import { basename, dirname } from 'pathe';
import { UnreadableFile } from '../base/files';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import { nearestChart } from '../helm/chart/layout';
import { isOtherToolsFile, mayHoldLooseLists } from '../helm/values/loose';
import { mayHoldResources, readManifest } from '../kube/manifest';
import type { Context } from './context';
import { STANDARD_INPUT, type Declaration, type ManifestsSource } from './deployment';
import { buildOverlay, overlayRenderings } from './overlay';
import type { Rendering } from './rendering';
import { tableFor } from './schema';
import { valuesRendering } from './values';

export async function renderManifests(
  context: Context,
  { tool }: Declaration,
  source: ManifestsSource,
): Promise<Rendering[]> {
  const renderings: Rendering[] = [];
  for (const file of source.files) {
    if (renderings.length > 0) await context.pause();
    // What a GitOps tool finds in its folder is not a chart's values.
    renderings.push(...readFile(context, source, file).filter(({ from }) => !tool || from.kind === 'file'));
  }
  for (const file of source.kustomizations) {
    renderings.push(...overlayRenderings(context, file, dirname(file), await buildOverlay(context, file, file)));
  }
  return renderings;
}

function readFile(context: Context, { mustParse, partOf }: ManifestsSource, file: string): Rendering[] {
  const from = { kind: 'file' as const, file, overlays: partOf };
  const failed = (problem: Problem): Rendering[] => [
    { from, file, resources: [], problems: [problem], table: tableFor(context, file, []) },
  ];
  let text: string;
  try {
    text = context.files.text(file) ?? '';
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return failed(error.problem);
  }
  const broken = (reason: string): Rendering[] => failed({ at: startOfFile(file), kind: 'broken', reason });
  if (text.includes('\0')) return broken('The file is binary, or UTF-16 with no byte order mark. Save it as UTF-8.');
  if (basename(file) === STANDARD_INPUT && text.trim() === '') {
    return broken('Standard input is empty. Did the command before the pipe fail?');
  }
  const isYaml = !file.endsWith('.json');
  const isValuesFile = isYaml && /values/i.test(basename(file));
  if (!mustParse && !mayHoldResources(text) && !(isYaml && mayHoldLooseLists(text))) return [];
  const { resources, others, problems } = readManifest(context.documents, file, text, {
    mustParse: mustParse || isValuesFile,
  });
  // A chart's other files are often templates that it passes to `tpl`.
  const isInChart = (): boolean => nearestChart(context.files, file) !== undefined;
  const own = problems.filter(({ kind }) => kind !== 'out-of-reach' || !isInChart());
  const plain: Rendering = { from, file, resources, problems: own, table: tableFor(context, file, resources) };
  const values = others.filter(
    ({ document: { root } }) =>
      isYaml && resources.length === 0 && root && (isValuesFile || !isOtherToolsFile(file, root)),
  );
  return values.length > 0 ? [plain, valuesRendering(context, file, values, () => true)] : [plain];
}
