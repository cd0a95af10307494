import type { DocumentCache } from '../../syntax/yaml/documents';
import { itemsAt } from '../../syntax/yaml/tree';
import { parseVersion, satisfies } from '../go/version';
import type { PinnedDependency } from '../request';
import type { ChartFolder } from './folder';
import { textAt, type Dependency } from './metadata';

const LOCK_FILES = ['Chart.lock', 'requirements.lock'];

/**
 * A dependency as `helm dependency build` would download it. Helm refuses a lock that no longer fits `Chart.yaml` and
 * asks for `helm dependency update`, so the range counts then.
 */
export function pinDependency(
  documents: DocumentCache,
  folder: ChartFolder,
  dependency: Dependency,
  index: number,
): PinnedDependency {
  const { name, node, versionAt } = dependency;
  const [repository, range] = [textAt(node, 'repository'), textAt(node, 'version')];
  const text = LOCK_FILES.map((file) => folder.files.text(folder.absolute(file))).find(Boolean) ?? '';
  const entries = documents.parseStream(text).flatMap(({ document }) => itemsAt(document.root, 'dependencies'));
  // One chart may be there twice, under aliases. The lock has no aliases, but it keeps the order.
  const locked = [entries[index], ...entries].find((entry) => {
    const version = parseVersion(textAt(entry, 'version'));
    const isSameSource = !repository.includes('://') || textAt(entry, 'repository') === repository;
    return textAt(entry, 'name') === name && isSameSource && version && satisfies(version, range || '*') === true;
  });
  const pinned = locked ?? node;
  return { name, repository: textAt(pinned, 'repository'), version: textAt(pinned, 'version'), at: versionAt };
}
