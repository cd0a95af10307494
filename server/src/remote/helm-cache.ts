import { readableText } from '../base/files';
import { itemsAt, stringAt } from '../syntax/yaml/tree';
import type { Downloaded } from './locate';

/** The URL of a repository that the user has added to Helm. */
export function findRepositoryUrl(downloaded: Downloaded, name: string): string | undefined {
  return listRepositories(downloaded).find((repository) => repository.name === name)?.url;
}

function listRepositories({ files, documents, helmFolders }: Downloaded): { name: string; url: string }[] {
  return documents
    .parseStream(readableText(files, helmFolders.repositoriesFile) ?? '')
    .flatMap(({ document }) => itemsAt(document.root, 'repositories'))
    .map((entry) => ({ name: stringAt(entry, 'name') ?? '', url: stringAt(entry, 'url') ?? '' }));
}
