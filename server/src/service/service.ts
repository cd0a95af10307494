import { relative } from 'pathe';
import type { Host } from '../text/host';
import { LineIndex } from '../text/lines';
import { UsageError } from '../text/problem';
import { printable } from '../text/quote';
import { BadSettings } from '../workspace/settings-file';
import { runCheck, type OnProgress, type Report } from './check';
import { createCaches } from './context';
import { runFix, type FixReport } from './fix';
import { planJobs, type Selection } from './plan';

export interface Service {
  check(selection: Selection, onProgress?: OnProgress): Promise<Report>;
  fix(selection: Selection, allow: 'safe' | 'unsafe', onProgress?: OnProgress): Promise<FixReport>;
}

/** Serves the command line and the tests; an editor's `Session` runs the same pipeline. Throws only `UsageError`. */
export function createService(host: Host): Service {
  const caches = createCaches(host);
  const reportingBadSettings = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof BadSettings)) throw error;
      const { file, start } = error.at;
      const line = start === 0 ? 1 : new LineIndex(host.disk.text(file) ?? '').positionAt(start).line + 1;
      throw new UsageError(`${printable(relative(host.workingFolder, file))}:${line}: ${error.message}`);
    }
  };
  return {
    check: (selection, onProgress) =>
      reportingBadSettings(async () => runCheck(await planJobs(host, caches, selection), onProgress)),
    fix: (selection, allow, onProgress) =>
      reportingBadSettings(async () => runFix(await planJobs(host, caches, selection), allow, onProgress)),
  };
}
