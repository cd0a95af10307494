import { join, resolve } from 'pathe';
import type { Files } from '../base/files';

/**
 * Whether a source's URL means the checkout. It does unless the checkout has remotes and none ends in the same name, so
 * that forks and mirrors count.
 */
export function isThisRepository(files: Files, root: string, url: string | undefined): boolean {
  // A placeholder may stand for any name.
  if (!url || /[{}]/.test(repositoryName(url))) return true;
  const remotes = remoteUrls(files, root);
  return remotes.length === 0 || remotes.some((remote) => repositoryName(remote) === repositoryName(url));
}

export function hasRemotes(files: Files, root: string): boolean {
  return remoteUrls(files, root).length > 0;
}

const PINNED = /^(refs\/tags\/|[\da-f]{7,}$|v\d+(\.\d+)?$|([\w-]+[-/@])?[v^~>=< ]*\d+\.[\dx*]+\.[\dx*])/;

/** Whether a revision, given in a field that takes a branch too, looks like a tag, a range of tags or a commit. */
export function looksPinned(revision: string): boolean {
  return PINNED.test(revision);
}

/** The last part of a git or OCI URL. */
export function repositoryName(url: string): string {
  return url
    .replace(/(\.git)?[/\\]*$/i, '')
    .replace(/^.*[/\\:]/s, '')
    .toLowerCase();
}

/** The folders of a repository's submodules. */
export function listSubmodules(files: Files, root: string): string[] {
  const paths = (files.text(join(root, '.gitmodules')) ?? '').matchAll(/^\s*path\s*=\s*"?([^"\r\n]*[^"\s/])/gm);
  return Array.from(paths, ([, path = '']) => join(root, path));
}

/** Read from git's own file, since an untrusted workspace runs no program. */
function remoteUrls(files: Files, root: string): string[] {
  const dotGit = join(root, '.git');
  // In a linked work tree or a submodule, `.git` is a file that names the folder.
  const named = files.kind(dotGit) === 'file' ? /^gitdir: (.*\S)/.exec(files.text(dotGit) ?? '')?.[1] : undefined;
  const own = resolve(root, named ?? dotGit);
  const config = files.text(resolve(own, files.text(join(own, 'commondir'))?.trim() ?? '.', 'config')) ?? '';
  return config
    .split(/^\s*(?=\[)/m)
    .filter((section) => section.startsWith('[remote '))
    .flatMap((section) => Array.from(section.matchAll(/^\s*url\s*=\s*"?([^"\r\n]*[^"\s])/gm), ([, url = '']) => url));
}
