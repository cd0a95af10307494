import { basename, dirname, join, resolve } from 'pathe';
import { readableText, type Files } from '../base/files';
import { PathSet } from '../base/paths';
import { textAt } from '../helm/chart/metadata';
import type { DocumentCache } from '../syntax/yaml/documents';
import { itemsAt } from '../syntax/yaml/tree';

/** A lock has the exact version, so it is read last. */
const DEPENDENCY_FILES = ['Chart.yaml', 'requirements.yaml', 'Chart.lock', 'requirements.lock'];

interface Pin {
  readonly version: string;
  readonly repository: string;
}

/**
 * What stands under `charts/` for a dependency that was pinned otherwise at the baseline, or whose `file://` folder has
 * changed. Where git ignores it, the old version is simply not here.
 */
export function listReplacedArchives(
  documents: DocumentCache,
  now: Files,
  then: Files,
  changed: readonly string[],
  ignored: readonly string[],
): string[] {
  const charts = new Set([
    ...changed.filter((file) => DEPENDENCY_FILES.includes(basename(file))).map(dirname),
    ...ignored.flatMap((path) => /^(.*)\/charts(\/[^/]+)?$/.exec(path)?.[1] ?? []),
  ]);
  const changedPaths = new PathSet(changed);
  return [...charts].flatMap((chart) => {
    const old = readPins(documents, then, chart);
    return [...readPins(documents, now, chart)].flatMap(([name, { version, repository }]) => {
      const folder = /^file:\/\/(.*)/.exec(repository)?.[1];
      const pin = old.get(name);
      const isSameSource =
        pin?.repository === repository && !(folder && changedPaths.overlaps([resolve(chart, folder)]));
      if (isSameSource && pin.version === version) return [];
      const isCopy = (entry: string): boolean =>
        entry.startsWith(name) && /^(-v?\d.*\.tgz)?$/.test(entry.slice(name.length));
      return now
        .list(join(chart, 'charts'))
        .filter((entry) => isCopy(entry) && !(isSameSource && entry === `${name}-${pin.version}.tgz`))
        .map((entry) => join(chart, 'charts', entry));
    });
  });
}

function readPins(documents: DocumentCache, files: Files, chart: string): Map<string, Pin> {
  const dependencies = DEPENDENCY_FILES.flatMap((name) =>
    documents
      .parseStream(readableText(files, join(chart, name)) ?? '')
      .flatMap(({ document }) => itemsAt(document.root, 'dependencies')),
  );
  return new Map(
    dependencies.map((dependency) => [
      textAt(dependency, 'name'),
      { version: textAt(dependency, 'version'), repository: textAt(dependency, 'repository') },
    ]),
  );
}
