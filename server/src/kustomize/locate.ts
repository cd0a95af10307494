import { isAbsolute, join, relative, resolve } from 'pathe';
import { quoted } from '../base/quote';
import type { Reader } from '../helm/embedded';
import { explainAbsence } from './absent';
import { broken, treeOf, type Gathering, type ReferenceSite } from './gathering';
import { kustomizationFileOf } from './kustomization';
import { NotAvailable, UNAVAILABLE } from './omissions';
import { isRemote, pathOf } from './references';

/** The file or folder of the workspace that a reference names; undefined after a fault. Throws `NotAvailable`. */
export function locate(state: Gathering, site: ReferenceSite): string | undefined {
  const written = pathOf(site);
  if (isRemote(written)) throw new NotAvailable(UNAVAILABLE.remote);
  const path = withinRoot(state, treeOf(state, site.folder), resolve(site.folder, written));
  if (path === undefined) throw new NotAvailable(UNAVAILABLE.outside);
  const kind = state.files.kind(path);
  if (kind === 'file' || (kind && (site.role === 'resource' || site.role === 'configurations'))) return path;
  if (/^[\w-]+(\.[\w-]+)+\/[^/]+\/./.test(written) && !state.files.kind(join(site.folder, written.split('/')[0]!)))
    throw new NotAvailable(UNAVAILABLE.remote);
  return absent(state, site, path, kind ? 'is a folder' : 'does not exist');
}

export function locateKustomization(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = kustomizationFileOf(state.files, folder);
  if (file === undefined) return absent(state, site, join(folder, 'kustomization.yaml'), 'holds no kustomization');
  if (!withinRoot(state, treeOf(state, folder), file)) throw new NotAvailable(UNAVAILABLE.outside);
  return file;
}

function absent(state: Gathering, site: ReferenceSite, path: string, fault: string): undefined {
  // A patch or a literal that is typed in the place of a path may hold a secret.
  const written = pathOf(site);
  if (/\n|: /.test(written)) return broken(state, site.at, 'a path is expected here');
  const name = written === site.scalar.value && !written.includes('=') ? quoted(written) : 'the file of this entry';
  const explanation = explainAbsence(state.files, treeOf(state, path), path);
  if (explanation === undefined) return broken(state, site.at, `${name} ${fault}`);
  throw new NotAvailable({
    cause: `${name} is not here (${explanation})`,
    remedy: 'Put it in place to check it.',
    isOptional: true,
  });
}

/** The path with its links resolved, as kustomize resolves them, but still spelled from `root`. */
export function withinRoot({ files }: Reader, root: string, path: string): string | undefined {
  const below = files.kind(path) ? relative(files.realPath(root), files.realPath(path)) : relative(root, path);
  return below === '..' || below.startsWith('../') || isAbsolute(below) ? undefined : join(root, below);
}
