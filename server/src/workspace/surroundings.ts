import { dirname, join } from 'pathe';
import type { Files } from '../base/files';
import { foldersUpFrom } from '../base/paths';
import { CHART_FILE } from '../helm/chart/layout';
import { KUSTOMIZATION_NAMES } from '../kustomize/kustomization';
import { SETTINGS_FILE } from '../settings/schema';

const NAMES = [CHART_FILE, SETTINGS_FILE, ...KUSTOMIZATION_NAMES];

/** The files above a path that say what it is a part of. They are read even where nothing there is walked. */
export function listSurroundingFiles(files: Files, path: string): string[] {
  return foldersUpFrom(files.kind(path) === 'folder' ? path : dirname(path))
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .filter((file) => files.kind(file) === 'file');
}
