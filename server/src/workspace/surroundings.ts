import { dirname, join } from 'pathe';
import type { Files } from '../base/files';
import { foldersUpFrom } from '../base/paths';
import { CHART_FILE, onlyChartIn } from '../helm/chart/layout';
import { KUSTOMIZATION_NAMES } from '../kustomize/kustomization';
import { SETTINGS_FILE } from '../settings/schema';

const NAMES = [CHART_FILE, SETTINGS_FILE, ...KUSTOMIZATION_NAMES];

/** The files above a path, and the chart beside it, which say what it is a part of. They are read without a walk. */
export function listSurroundingFiles(files: Files, path: string): string[] {
  const isFolder = files.kind(path) === 'folder';
  const beside = isFolder ? undefined : onlyChartIn(files, dirname(path));
  return foldersUpFrom(isFolder ? path : (beside ?? dirname(path)))
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .filter((file) => files.kind(file) === 'file');
}
