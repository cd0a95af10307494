import ignore from 'ignore';
import { basename, dirname, join, relative } from 'pathe';
import type { Files } from '../base/files';

/** Why a file that a kustomization names may be absent from a valid repository, as a clause; else undefined. */
export function explainAbsence(files: Files, root: string, path: string): string | undefined {
  if (/\$\{|\{\{/.test(relative(root, path))) return 'its name holds a placeholder';
  for (let folder = dirname(path); ; folder = dirname(folder)) {
    const below = relative(folder, path);
    const rules = ignore().add(files.text(join(folder, '.gitignore')) ?? '');
    if (below && (rules.ignores(below) || rules.ignores(`${below}/`))) return 'git ignores it';
    const submodules = [...(files.text(join(folder, '.gitmodules')) ?? '').matchAll(/^\s*path\s*=\s*(.*\S)/gm)];
    if (submodules.some((module) => `${below}/`.startsWith(`${module[1]}/`))) return 'it is in a git submodule';
    if (folder.length <= root.length) break;
  }
  return /secret|credential|\.(env|key|pem|crt)$/i.test(basename(path)) ? 'it may hold secrets' : undefined;
}
