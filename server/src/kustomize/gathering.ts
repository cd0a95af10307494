import { basename, join, relative } from 'pathe';
import { UnreadableFile } from '../base/files';
import { downloadHolding } from '../base/paths';
import { quoted } from '../base/quote';
import type { SourceSpan } from '../base/span';
import type { PlacedSource, Reader } from '../helm/embedded';
import type { TracedDocument } from '../kube/resource';
import { NotAvailable, UNAVAILABLE, type Omission, type Unavailable } from './omissions';
import type { BuildPlan, Exclusions, GatheredKustomization } from './plan';
import type { FileReference } from './references';
import type { BuildRequest } from './request';

/** The state of one pass over a build's inputs. */
export interface Gathering extends Reader {
  readonly request: BuildRequest;
  readonly plan: BuildPlan;
  readonly exclusions: Exclusions;
}

/** A reference, the document that holds it, and the folder that it is relative to. */
export interface ReferenceSite extends FileReference {
  readonly holder: TracedDocument;
  readonly folder: string;
  readonly at: SourceSpan;
  readonly user: GatheredKustomization;
}

/** The checkout or the downloaded repository that a path lies in. What is written there may not lead out of it. */
export function treeOf({ request }: Gathering, path: string): string {
  return downloadHolding(path) ?? request.root;
}

export function inCopy(state: Gathering, folder: string): string {
  const fetched = downloadHolding(folder);
  return join(fetched ? basename(fetched) : 'workspace', relative(treeOf(state, folder), folder));
}

/** Each reference gets a file of its own, so one patch that is listed twice has two marks. */
export function addFile(
  { plan }: Gathering,
  { user, at }: { readonly user: Pick<GatheredKustomization, 'folderInCopy'>; readonly at: SourceSpan },
  content: string | Uint8Array,
): string {
  const name = `mergelint-file-${plan.copy.size}.yaml`;
  const path = join(user.folderInCopy, name);
  plan.copy.set(path, typeof content === 'string' ? Buffer.from(content) : content);
  plan.listings.set(path, at);
  return `./${name}`;
}

export function omit({ plan }: Gathering, user: GatheredKustomization, omission: Omission): void {
  plan.omissions.push(omission);
  if (omission.effect !== 'none' && omission.effect !== 'fills-generator') user.isPartial = true;
}

export function broken({ plan }: Gathering, at: SourceSpan, cause: string): undefined {
  plan.faults.push({ at, reason: `kustomize cannot build this: ${cause}.`, kind: 'broken' });
  return undefined;
}

/** Throws any error again that does not mean that an input is not available. */
export function explainUnavailable(error: unknown): Unavailable {
  if (error instanceof NotAvailable) return error.why;
  if (!(error instanceof UnreadableFile) || error.kind === 'broken') throw error;
  return { cause: `${quoted(basename(error.file))} cannot be read`, remedy: error.reason };
}

/** False after a fault. Throws `NotAvailable`. */
export function isReadable({ plan }: Gathering, { document, start }: PlacedSource, file: string): boolean {
  const [fault] = document.faults;
  if (!fault) return true;
  if (/\{\{|\{%/.test(document.text)) throw new NotAvailable(UNAVAILABLE.template);
  const at = { file, start: start + fault.start, end: start + fault.end };
  plan.faults.push({ at, reason: `Invalid YAML: ${fault.message}.`, kind: 'broken', isYamlSyntax: true });
  return false;
}
