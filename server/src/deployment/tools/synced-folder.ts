import { filesBelow } from '../../base/files';
import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import type { SourceSpan } from '../../base/span';
import { isInside } from '../../base/paths';
import { listSubmodules } from '../../remote/this-repository';
import type { Context } from '../context';

/** The YAML and JSON files below a folder, less those that git ignores. */
export function listSyncedFiles(context: Context, folder: string): string[] {
  const known = context.inventory.listFiles(context).filter((file) => isInside(folder, file));
  // Outside git only the checked paths are walked.
  return (known.length > 0 ? known : filesBelow(context.files, folder)).filter((file) =>
    /\.(ya?ml|json)$|\/Kustomization$/.test(file),
  );
}

export function inOtherRepository(at: SourceSpan): Problem {
  const reason = 'This deploys a folder of another repository. Run mergelint in that one.';
  return { at, kind: 'out-of-reach', need: 'repository', reason };
}

/** A plain clone leaves the folder of a submodule empty. */
export function findEmptySubmodules({ files, root }: Context, at: SourceSpan, folder: string): Problem[] {
  const isMissed = (path: string): boolean => isInside(folder, path) && files.list(path).length === 0;
  const reason = 'A submodule in this folder is not checked out. Run `git submodule update --init`.';
  return listSubmodules(files, root).some(isMissed) ? [{ at, kind: 'out-of-reach', need: 'repository', reason }] : [];
}

/** A branch is taken to be where the working tree is headed. A tag or a commit stays what it is. */
export function workingTreeFor(at: SourceSpan, revision: string): Problem {
  const reason = `The working tree stood in for revision ${quoted(revision)}. If that is checked on its own, silence this line.`;
  return { at, kind: 'assumed', need: 'revision', reason };
}

export function noSuchFolder(at: SourceSpan, path: string): Problem {
  if (path.includes('${')) {
    const reason = 'A variable in this path is not known, so the folders that it may mean were checked on their own.';
    return { at, kind: 'out-of-reach', need: 'substitution', reason };
  }
  const reason = `This repository has no folder ${quoted(path)}. Correct the path, or run mergelint where the folder is.`;
  return { at, kind: 'out-of-reach', need: 'repository', reason };
}

/** A glob for a path with `${…}` or `{{…}}` in it, and for all below that. A placeholder may hold any folders. */
export function globForPlaceholders(path: string): string {
  const parts = path.replace(/\$\{.*?\}|\{\{.*?\}\}/g, '\0').split('/');
  const below = parts.slice(parts.lastIndexOf('..') + 1).filter((part) => part !== '' && part !== '.');
  const globs = below.map((part, index) => {
    const isFileName = index === below.length - 1 && /\.\w+$/.test(part);
    return part.includes('\0') && !isFileName ? '**' : part.replace(/[^\w./\0-]/g, '?').replace(/\0+/g, '*');
  });
  return ['**', ...globs, '**'].join('/');
}
