import { posix } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { DOWNLOAD_LIMITS, inMegabytes } from '../../base/limits';
import type { Tree } from '../../base/network';
import { isInside } from '../../base/paths';
import { counted, quoted } from '../../base/quote';
import { readTar } from '../../helm/chart/tar';
import { FetchFailure } from './failure';

/** A file with its content, or a link with its target. */
export type TreeEntry = readonly [path: string, content: Uint8Array | string];

const LONGEST_PATH = 1000;
const MOST_STEPS_TO_A_TARGET = 100;

/** A link to a file becomes a copy. One that leads out of the tree, nowhere, or to a folder above it is left out. */
export function buildTree(entries: readonly TreeEntry[]): Tree {
  const files = new Map<string, Uint8Array>();
  const links = new Map<string, string>();
  for (const [written, content] of entries) {
    const path = posix.normalize(written);
    if (/^(\/|\.\.?(\/|$))/.test(path) || path.length > LONGEST_PATH) {
      throw new FetchFailure(
        `It holds the path ${quoted(written)}, which is outside it or too long. Tell its publisher.`,
      );
    }
    // A backslash separates folders on Windows, and no path of ours can hold one.
    if (/\\|(^|\/)(\.git|git~1|\.\.)[. ]*(\/|$)/i.test(path)) continue;
    if (typeof content === 'string') links.set(path, content);
    else files.set(path, content);
  }
  const folders = listFolders([...files.keys(), ...links.keys()]);
  const folderLinks = new Map<string, string>();
  for (const path of links.keys()) {
    const target = folders.has(path) ? undefined : resolveLinks(links, path);
    if (target === undefined) continue;
    const content = files.get(target);
    if (content) files.set(path, content);
    else if (folders.has(target) && !isInside(target, path)) folderLinks.set(path, target);
  }
  requireWithinLimits([...files.values(), ...folders].map(({ length }) => length));
  return { files, folderLinks };
}

/** `sizes` has a number for each entry. */
export function requireWithinLimits(sizes: readonly number[]): void {
  const { treeBytes, treeFiles } = DOWNLOAD_LIMITS;
  if (sizes.length > treeFiles || sizes.reduce((sum, size) => sum + size, 0) > treeBytes) throw treeTooLarge();
}

export function treeTooLarge(): FetchFailure {
  const { treeBytes, treeFiles } = DOWNLOAD_LIMITS;
  return new FetchFailure(
    `It holds more than the limit of ${inMegabytes(treeBytes)} or ${counted(treeFiles, 'file')}.`,
  );
}

/** Reads a tar archive that is packed with gzip. */
export async function unpackTree(archive: Buffer): Promise<Tree> {
  const damaged = new FetchFailure('Its layer is not a tar archive packed with gzip, or it is damaged.');
  const tar = await promisify(gunzip)(archive, { maxOutputLength: DOWNLOAD_LIMITS.treeBytes }).catch((error) => {
    throw error instanceof RangeError ? treeTooLarge() : damaged;
  });
  const entries = readTar(tar);
  if (!entries) throw damaged;
  return buildTree(entries.map(({ path, link, content }) => [path, link ?? content]));
}

function listFolders(paths: readonly string[]): Set<string> {
  const folders = new Set(paths.map(posix.dirname));
  // The loop also meets what it adds.
  for (const folder of folders) {
    if (folders.add(posix.dirname(folder)).size + paths.length > DOWNLOAD_LIMITS.treeFiles) throw treeTooLarge();
  }
  folders.delete('.');
  return folders;
}

/** As the system would, but undefined where a step leaves the tree. */
function resolveLinks(links: ReadonlyMap<string, string>, path: string): string | undefined {
  let reached = '.';
  const pending = path.split('/');
  for (let steps = 0; steps < MOST_STEPS_TO_A_TARGET; steps++) {
    const name = pending.shift();
    if (name === undefined) return reached;
    const next = posix.join(reached, name);
    const target = links.get(next);
    if (next === '..' || next.length > LONGEST_PATH || target?.startsWith('/')) return undefined;
    if (target === undefined) reached = next;
    else pending.unshift(...target.split('/', MOST_STEPS_TO_A_TARGET));
  }
  return undefined;
}
