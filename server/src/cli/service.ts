import { relative } from 'pathe';
import { archivedText } from '../helm/render';
import { UnreadableFile } from '../base/files';
import type { Host } from '../base/host';
import { LineIndex } from '../base/lines';
import { UsageError } from '../base/problem';
import { printable } from '../base/quote';
import { BadSettings } from '../settings/file';
import { runCheck, type OnProgress, type Report } from '../workspace/report';
import { createCaches } from '../deployment/context';
import { runFix, type FixReport } from '../check/fix/fix';
import { planJobs, withSearches, type Selection } from './selection';
import { runPredict, type PredictReport, type PredictRequest } from './predict/predict';
import { renderAsHelm, RenderFailure, type RenderRequest } from './render-chart';
import { writeAccepted, type Acceptance } from '../workspace/write-accepted';

export interface Service {
  check(selection: Selection, onProgress?: OnProgress): Promise<Report>;
  fix(selection: Selection, allow: 'safe' | 'unsafe', onProgress?: OnProgress): Promise<FixReport>;
  accept(selection: Selection, file: string, onProgress?: OnProgress): Promise<Acceptance>;
  predict(request: PredictRequest): Promise<PredictReport>;
  render(request: RenderRequest): Promise<string>;
}

/** Serves the command line and the tests; an editor's `Session` runs the same pipeline. Throws only `UsageError`. */
export function createService(host: Host): Service {
  const caches = createCaches(host);
  const pathOf = (file: string): string => printable(relative(host.workingFolder, file));
  const namingThePlace = async <Result>(work: () => Result | Promise<Result>): Promise<Result> => {
    try {
      return await work();
    } catch (error) {
      if (error instanceof UnreadableFile) throw new UsageError(`${pathOf(error.file)}: ${error.reason}`);
      if (!(error instanceof BadSettings || error instanceof RenderFailure)) throw error;
      const { file, start } = error.at;
      const text = start === 0 ? '' : (host.disk.text(file) ?? archivedText(caches.helm, host.disk, file) ?? '');
      throw new UsageError(`${pathOf(file)}:${new LineIndex(text).positionAt(start).line + 1}: ${error.message}`);
    }
  };
  return {
    check: (selection, onProgress) =>
      namingThePlace(async () => runCheck(withSearches(await planJobs(host, caches, selection)), onProgress)),
    fix: (selection, allow, onProgress) =>
      namingThePlace(async () => runFix(await planJobs(host, caches, selection), allow, onProgress)),
    accept: (selection, file, onProgress) =>
      namingThePlace(() => writeAccepted(host, caches, selection, file, onProgress)),
    predict: (request) => namingThePlace(() => runPredict(host, caches, request)),
    render: (request) => namingThePlace(() => renderAsHelm(host, caches, request)),
  };
}
