import { isAbsolute, join, relative, resolve } from 'pathe';
import { quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import type { Reader } from '../helm/embedded';
import { explainAbsence } from './absent';
import { broken, treeOf, type Gathering, type ReferenceSite } from './gathering';
import { kustomizationFileOf } from './kustomization';
import { NotAvailable, UNAVAILABLE } from './omissions';
import { isRemote, pathOf } from './references';

/** The file or folder that a reference names; undefined after a fault. Throws `NotAvailable`. */
export function locate(state: Gathering, site: ReferenceSite): string | undefined {
  const written = pathOf(site);
  const mayBeFolder = site.role === 'resource' || site.role === 'configurations';
  if (isRemote(written)) {
    const copy = state.request.locateUrl({ url: written, mayBeFolder, folder: site.folder, at: site.at });
    return withinRoot(state, treeOf(state, copy), copy);
  }
  const path = withinRoot(state, treeOf(state, site.folder), resolve(site.folder, written));
  if (path === undefined) throw new NotAvailable(UNAVAILABLE.outside);
  const kind = state.files.kind(path);
  if (kind === 'file' || (kind && mayBeFolder)) return path;
  if (/^[\w-]+(\.[\w-]+)+\/[^/]+\/./.test(written) && !state.files.kind(join(site.folder, written.split('/')[0]!)))
    throw new NotAvailable(UNAVAILABLE.remote);
  return absentReference(state, site, path, kind ? 'is a folder' : 'does not exist');
}

export function locateKustomization(state: Gathering, site: ReferenceSite, folder: string): string | undefined {
  const file = kustomizationFileOf(state.files, folder);
  if (file === undefined)
    return absentReference(state, site, join(folder, 'kustomization.yaml'), 'holds no kustomization');
  if (!withinRoot(state, treeOf(state, folder), file)) throw new NotAvailable(UNAVAILABLE.outside);
  return file;
}

function absentReference(state: Gathering, site: ReferenceSite, path: string, fault: string): undefined {
  // A patch or a literal that is typed in the place of a path may hold a secret, and so may a URL.
  const written = pathOf(site);
  if (/\n|: /.test(written)) return broken(state, site.at, 'a path is expected here');
  if (isRemote(written)) return absent(state, site.at, path, 'this remote folder', fault);
  const isPlain = written === site.scalar.value && !written.includes('=');
  const name = isPlain ? quoted(written) : 'the file of this entry';
  return absent(state, site.at, path, name, fault);
}

/** A fault, unless a valid repository may lack the path. Throws `NotAvailable` then. */
export function absent(state: Gathering, at: SourceSpan, path: string, name: string, fault: string): undefined {
  const explanation = explainAbsence(state.files, treeOf(state, path), path);
  if (explanation === undefined) return broken(state, at, `${name} ${fault}`);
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
