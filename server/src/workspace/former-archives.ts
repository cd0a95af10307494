import { basename, dirname, join } from 'pathe';
import { UnreadableFile, type Files } from '../base/files';
import { textAt } from '../helm/chart/metadata';
import type { DocumentCache } from '../syntax/yaml/documents';
import { itemsAt } from '../syntax/yaml/tree';

/** A lock has the exact version, so it is read last. */
const DEPENDENCY_FILES = ['Chart.yaml', 'requirements.yaml', 'Chart.lock', 'requirements.lock'];

/**
 * What stands under `charts/` for a dependency that was pinned otherwise at the baseline. Where git ignores it, the old
 * version is simply not here.
 */
export function listReplacedArchives(
  documents: DocumentCache,
  now: Files,
  then: Files,
  changed: readonly string[],
): string[] {
  const charts = new Set(changed.filter((file) => DEPENDENCY_FILES.includes(basename(file))).map(dirname));
  return [...charts].flatMap((chart) => {
    const [current, old] = [readPins(documents, now, chart), readPins(documents, then, chart)];
    const moved = [...current.keys()].filter((name) => current.get(name) !== old.get(name));
    return now
      .list(join(chart, 'charts'))
      .filter((entry) =>
        moved.some(
          (name) =>
            /^(-v?\d.*\.tgz)?$/.test(entry.slice(name.length)) &&
            entry.startsWith(name) &&
            entry !== `${name}-${old.get(name)}.tgz`,
        ),
      )
      .map((entry) => join(chart, 'charts', entry));
  });
}

function readPins(documents: DocumentCache, files: Files, chart: string): Map<string, string> {
  const read = (name: string): string => {
    try {
      return files.text(join(chart, name)) ?? '';
    } catch (error) {
      if (error instanceof UnreadableFile) return '';
      throw error;
    }
  };
  const dependencies = DEPENDENCY_FILES.flatMap((name) =>
    documents.parseStream(read(name)).flatMap(({ document }) => itemsAt(document.root, 'dependencies')),
  );
  return new Map(dependencies.map((dependency) => [textAt(dependency, 'name'), textAt(dependency, 'version')]));
}
