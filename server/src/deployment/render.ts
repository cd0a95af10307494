import { basename, dirname } from 'pathe';
import { resourcesIn } from '../kube/resource';
import { isOtherToolsFile, mayHoldLooseLists } from '../helm/values/loose';
import { mayHoldResources, readManifest } from '../kube/manifest';
import { UnreadableFile } from '../base/files';
import type { Problem } from '../base/problem';
import { startOfFile } from '../base/span';
import { nearestChart } from '../helm/chart/layout';
import { merged, settingsFor } from '../settings/settings-in-force';
import type { ChartTarget, ManifestTarget, OverlayTarget, Target } from '../workspace/targets';
import type { Context } from './context';
import { STANDARD_INPUT } from '../cli/selection';
import { followReleases, withUnappliedPatches } from './gitops';
import { absentDependencyRenderings, chartRendering, layersOf, looseRendering } from './chart';
import type { Rendering } from './rendering';
import { tableFor } from './schema';

/** The resources of a target, and of the charts that its GitOps objects lead to. Throws `BadSettings`. */
export async function renderTarget(context: Context, target: Target): Promise<Rendering[]> {
  try {
    const renderings = await renderAlone(context, target);
    const own = renderings.map((rendering) => withUnappliedPatches(context, rendering));
    const all = [...own, ...(await followReleases(context, target.file, renderings))];
    return [...all, ...all.flatMap((rendering) => absentDependencyRenderings(context, rendering))];
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return [
      failedRendering(context, target.file, { at: startOfFile(error.file), kind: 'broken', reason: error.reason }),
    ];
  }
}

export async function renderAlone(context: Context, target: Target): Promise<Rendering[]> {
  // A search makes its own renders, none of which anybody deploys.
  if (target.kind === 'search') return [];
  if (target.kind === 'manifest') return renderManifest(context, target);
  return [target.kind === 'chart' ? renderStack(context, target) : await renderOverlay(context, target)];
}

function failedRendering(context: Context, file: string, problem: Problem): Rendering {
  const table = tableFor(context, file, []);
  return {
    name: '',
    subject: { kind: 'file', file },
    resources: [],
    problems: [problem],
    table,
    deploy: {},
    home: problem.at,
  };
}

function renderManifest(context: Context, { file, mustParse }: ManifestTarget): Rendering[] {
  const text = context.files.text(file) ?? '';
  const home = startOfFile(file);
  if (text.includes('\0')) {
    const reason = 'The file is binary, or UTF-16 with no byte order mark. Save it as UTF-8.';
    return [failedRendering(context, file, { at: home, kind: 'broken', reason })];
  }
  if (text === '' && basename(file) === STANDARD_INPUT) {
    const reason = 'Standard input is empty. Did the command before the pipe fail?';
    return [failedRendering(context, file, { at: home, kind: 'out-of-reach', reason })];
  }
  const isYaml = !file.endsWith('.json');
  const isValuesFile = isYaml && /values/i.test(basename(file));
  if (!mustParse && !mayHoldResources(text) && !(isYaml && mayHoldLooseLists(text))) return [];
  const manifest = readManifest(context.documents, file, text, { mustParse: mustParse || isValuesFile });
  const { resources } = manifest;
  // A chart's other files are often templates that it passes to `tpl`.
  const isInChart = (): boolean => nearestChart(context.files, file) !== undefined;
  const problems = manifest.problems.filter(({ kind }) => kind !== 'out-of-reach' || !isInChart());
  const isHelmOutput = resources.some(({ source }) => source.template !== undefined);
  const deploy = { tool: isHelmOutput ? ('helm' as const) : undefined, ...context.inventory.deployOf(file) };
  const table = tableFor(context, file, resources);
  const subject = { kind: 'file' as const, file, overlays: context.inventory.overlaysOf(file) };
  const plain: Rendering = { name: '', subject, resources, problems, table, deploy, home };
  const values = manifest.others.flatMap(({ document: { root }, originOf }) =>
    isYaml && resources.length === 0 && root && (isValuesFile || !isOtherToolsFile(file, root))
      ? [{ kind: 'node' as const, root, originOf }]
      : [],
  );
  return values.length > 0
    ? [plain, looseRendering(context, { name: 'values', home, deploy: { tool: 'helm' } }, values)]
    : [plain];
}

function renderStack(context: Context, target: ChartTarget): Rendering {
  const { chart, valuesFiles, set, home, file } = target;
  const place = { name: '', home, deploy: { tool: 'helm' as const } };
  const values = layersOf(target);
  if (chart === undefined) {
    const reason =
      "This chart is no folder or archive here, nor in Helm's cache, so its values were checked only for repeats " +
      'within one list. Download it with `helm pull`, and name the archive.';
    return looseRendering(context, place, values, [{ at: home, kind: 'out-of-reach', reason }]);
  }
  const release = merged([settingsFor(context, file).helm, target.release]);
  return chartRendering(context, place, { chart, values, ...release }, { valuesFiles, set });
}

async function renderOverlay(context: Context, { file }: OverlayTarget): Promise<Rendering> {
  const { files, inventory, buildOverlay } = context;
  const { documents, problems } = await buildOverlay(files, file, inventory.roots.root, tableFor(context, file, []));
  const resources = documents.flatMap(resourcesIn);
  return {
    name: '',
    subject: { kind: 'overlay', folder: dirname(file) },
    resources,
    problems,
    table: tableFor(context, file, resources),
    deploy: inventory.deployOf(file),
    home: startOfFile(file),
  };
}
