import { relative, resolve } from 'pathe';
import { UnreadableFile } from '../base/files';
import type { Host } from '../base/host';
import { LineIndex } from '../base/lines';
import { isInside } from '../base/paths';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import type { Finding } from '../check/finding';
import type { AppliedFix } from '../check/fix/fix-step';
import { createCaches, textOf } from '../deployment/context';
import type { NetworkPolicy } from '../remote/fetch/policy';
import { BadSettings } from '../settings/file';
import { downloadNeeded, type DownloadListener, type DownloadReport } from '../workspace/downloads';
import { fixAll, type FileChange, type FixedFiles } from '../workspace/fix-all';
import { buildReport, type Report, type Workspace } from '../workspace/report';
import { selectByDeclaration } from '../workspace/selection';
import type { WorkItem } from '../workspace/work-items';
import type { OnProgress } from '../workspace/worklist';
import { readEarlierAccepted, writeAccepted, type Acceptance } from '../workspace/write-accepted';
import { runPredict, type PredictReport, type PredictRequest } from './predict/predict';
import { renderAsHelm, RenderFailure, type ChartRenderRequest } from './render-chart';
import { printDeployment, type PrintedDeployment } from './render-deployment';
import { openWorkspaces, type Selection } from './selection';

/** What the commands do, apart from their arguments and their output. */
export interface Service {
  check(selection: Selection, onProgress?: OnProgress): Promise<Report>;
  fetch(selection: Selection, request: FetchRequest, onProgress?: OnProgress): Promise<DownloadReport>;
  /** Both in one run, which renders again only what a download has changed. */
  fetchAndCheck(selection: Selection, request: FetchRequest, onProgress?: OnProgress): Promise<Report & DownloadReport>;
  /** As `check`, without the search of switches, which changes no deployment's state. */
  list(selection: Selection, onProgress?: OnProgress): Promise<Report>;
  /** Writes nothing. */
  fix(selection: Selection, allow: 'safe' | 'unsafe', onProgress?: OnProgress): Promise<FixReport>;
  accept(selection: Selection, file: string, onProgress?: OnProgress): Promise<Acceptance>;
  predict(request: PredictRequest): Promise<PredictReport>;
  renderChart(request: ChartRenderRequest): Promise<string>;
  renderDeployment(path: string, id: string): Promise<PrintedDeployment>;
}

export interface FetchRequest {
  readonly policy: NetworkPolicy;
  readonly listener: DownloadListener;
}

export interface FixReport {
  readonly changes: readonly FileChange[];
  readonly applied: readonly AppliedFix[];
  /** A check of the files as they are with the changes. */
  readonly remaining: Report;
}

/** Its functions throw only `UsageError`. */
export function createService(host: Host): Service {
  const caches = createCaches(host);
  const open = async (selection: Selection): Promise<[Workspace, ...Workspace[]]> => {
    const workspaces = await openWorkspaces(host, caches, selection);
    await compareWithCluster(workspaces, selection);
    return workspaces;
  };
  const pathOf = (file: string): string => printable(relative(host.workingFolder, file));
  const namingThePlace = async <Result>(work: () => Result | Promise<Result>): Promise<Result> => {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UnreadableFile) throw new UsageError(`${pathOf(error.file)}: ${error.reason}`);
      if (!(error instanceof BadSettings || error instanceof RenderFailure)) throw error;
      const { file, start } = error.at;
      const text = textOf({ files: host.disk, helm: caches.helm }, file);
      throw new UsageError(`${pathOf(file)}:${new LineIndex(text).positionAt(start).line + 1}: ${error.message}`);
    }
  };
  const download = async (
    workspaces: readonly Workspace[],
    { policy, listener }: FetchRequest,
    onProgress?: OnProgress,
  ): Promise<DownloadReport> => {
    const { createFetcher } = await import('../remote/fetch/fetcher');
    return downloadNeeded(workspaces, createFetcher(host, policy, new AbortController().signal), listener, onProgress);
  };
  return {
    fetch: (selection, request, onProgress) =>
      namingThePlace(async () => download(await open(selection), request, onProgress)),
    fetchAndCheck: (selection, request, onProgress) =>
      namingThePlace(async () => {
        const workspaces = await openWorkspaces(host, caches, selection);
        const downloads = await download(workspaces, request, onProgress);
        // A release may be known only by the name of a chart that has just come.
        await compareWithCluster(workspaces, selection);
        return { ...(await buildReport(workspaces, 'all', onProgress, selection.shard)), ...downloads };
      }),
    check: (selection, onProgress) =>
      namingThePlace(async () => buildReport(await open(selection), 'all', onProgress, selection.shard)),
    list: (selection, onProgress) =>
      namingThePlace(async () => buildReport(await open(selection), 'no-searches', onProgress)),
    fix: (selection, allow, onProgress) => namingThePlace(async () => fix(await open(selection), allow, onProgress)),
    accept: (selection, path, onProgress) =>
      namingThePlace(async () => {
        const absolute = (each: string): string => resolve(host.workingFolder, each);
        readEarlierAccepted(host, absolute(path));
        const report = await buildReport(await open({ ...selection, accepted: false }), 'all', onProgress);
        return writeAccepted(host, caches.documents, absolute(path), selection.paths.map(absolute), report);
      }),
    predict: (request) => namingThePlace(() => runPredict(host, caches, request)),
    renderChart: (request) => namingThePlace(() => renderAsHelm(host, caches, request)),
    renderDeployment: (path, id) => namingThePlace(async () => printDeployment((await open({ paths: [path] }))[0], id)),
  };
}

async function compareWithCluster(workspaces: readonly Workspace[], { cluster }: Selection): Promise<void> {
  for (const { worklist, scope } of workspaces) if (cluster) await worklist.compareWith(cluster, scope);
}

async function fix(
  workspaces: readonly Workspace[],
  allow: 'safe' | 'unsafe',
  onProgress?: OnProgress,
): Promise<FixReport> {
  const fixed: (Workspace & FixedFiles)[] = [];
  for (const { worklist, scope } of workspaces) {
    await worklist.discoverAll(scope, onProgress);
    const declared = selectByDeclaration(worklist.graph.nodes, scope);
    // Naming a file has all that read it checked, but it does not ask for edits to their other files.
    const mayFix = ({ at: { file } }: Finding, { id, deployment: { source } }: WorkItem): boolean =>
      scope.contains(file) ||
      declared.has(id) ||
      (source.kind === 'chart' &&
        source.chart !== undefined &&
        isInside(source.chart, file) &&
        scope.overlaps([source.chart]));
    fixed.push({ ...(await fixAll(worklist, scope, { allow, mayFix }, onProgress)), scope });
  }
  return {
    changes: fixed.flatMap(({ changes }) => changes),
    applied: fixed.flatMap(({ applied }) => applied),
    remaining: await buildReport(fixed, 'no-searches'),
  };
}
