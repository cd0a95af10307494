import { existsSync } from 'node:fs';
import { mkdir, rename, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'pathe';
import type { Tree } from '../../base/network';
import { foldersUpFrom } from '../../base/paths';

export async function storeText(scratch: string, file: string, text: string): Promise<void> {
  await writeFile(join(scratch, 'text'), text);
  await mkdir(dirname(file), { recursive: true });
  await rename(join(scratch, 'text'), file);
}

export async function storeTree(scratch: string, folder: string, tree: Tree): Promise<void> {
  const staged = join(scratch, 'tree');
  await writeTree(staged, tree);
  await mkdir(dirname(folder), { recursive: true });
  try {
    await rename(staged, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
    // Another run was first, or somebody has deleted files from it.
    if ([...tree.files.keys()].every((path) => existsSync(join(folder, path)))) return;
    await rename(folder, join(scratch, 'damaged'));
    await rename(staged, folder);
  }
}

async function writeTree(root: string, { files, folderLinks }: Tree): Promise<void> {
  const parents = new Set([...files.keys(), ...folderLinks.keys()].map((path) => dirname(`/${path}`)));
  for (const target of folderLinks.values()) parents.add(`/${target}`);
  // One level at a time, so that a scratch folder that was cleared away does not come back in part.
  for (const folder of [...new Set(['/', ...[...parents].flatMap(foldersUpFrom)])].sort()) {
    await mkdir(join(root, folder)).catch(ignoring('EEXIST'));
  }
  // Names that differ only in case are one name on some disks. The first stays.
  for (const [path, content] of files) {
    await writeFile(join(root, path), content, { flag: 'wx', mode: 0o444 }).catch(ignoring('EEXIST'));
  }
  // Links come last, so that nothing is written through one. On Windows, few users may make them.
  for (const [path, target] of folderLinks) {
    const way = relative(dirname(`/${path}`), `/${target}`);
    await symlink(way, join(root, path), 'dir').catch(ignoring('EEXIST', 'EPERM'));
  }
}

function ignoring(...codes: string[]): (error: NodeJS.ErrnoException) => void {
  return (error) => {
    if (!codes.includes(error.code ?? '')) throw error;
  };
}
