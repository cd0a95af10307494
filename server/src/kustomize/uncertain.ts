import type { TracedDocument } from '../kube/resource';
import { itemsAt, stringAt, type YamlNode } from '../syntax/yaml/tree';
import { UNCERTAIN_PATCH } from './marks';

/** Regular expressions, as in the `target` of a patch. */
export interface PatchTarget {
  readonly kind: string;
  readonly name?: string;
}

export const EVERY_OBJECT: PatchTarget = { kind: '.*' };

/** Transformers that mark these objects as uncertain, so that kustomize itself finds them. */
export function printMarkers(targets: readonly PatchTarget[]): string {
  return targets
    .map((target, index) => {
      const metadata = { name: `uncertain-${index}` };
      return JSON.stringify({
        apiVersion: 'builtin',
        kind: 'PatchTransformer',
        metadata,
        patch: UNCERTAIN_PATCH,
        target,
      });
    })
    .join('\n---\n');
}

/** At least the objects that some replacements write to. `read` gives the documents of a file that one names. */
export function findReplacementTargets(
  entries: readonly YamlNode[],
  read: (path: string) => readonly TracedDocument[] | undefined,
): PatchTarget[] {
  return entries.flatMap((entry) => {
    const path = stringAt(entry, 'path');
    const roots = path === undefined ? [entry] : read(path)?.flatMap(({ document }) => document.root ?? []);
    if (!roots) return EVERY_OBJECT;
    return roots
      .flatMap((root) => (root.kind === 'sequence' ? root.items : root))
      .flatMap((replacement) => itemsAt(replacement, 'targets'))
      .map((target) => ({
        kind: stringAt(target, 'select', 'kind') ?? '.*',
        // A replacement also finds an object by the name that it had before a prefix or a suffix.
        name: `.*(?:${stringAt(target, 'select', 'name') ?? ''}).*`,
      }));
  });
}
