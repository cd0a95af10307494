import { resolve } from 'pathe';
import { UnreadableFile } from '../base/files';
import { Ownership } from '../base/origin';
import { fileDocuments, type PlacedSource } from '../helm/embedded';
import { omit, treeOf, type Gathering } from './gathering';
import { withinRoot } from './locate';
import { UNAVAILABLE } from './omissions';
import type { GatheredKustomization } from './plan';
import type { Rewrite } from './print';
import { itemsOfField } from './references';
import { findReplacementTargets, type PatchTarget } from './uncertain';

/** Leaves out a kustomization's replacements where they may read what is not available. Gives what they write to. */
export function omitUncertainReplacements(
  state: Gathering,
  user: GatheredKustomization,
  folder: string,
  { omitted }: Rewrite,
): PatchTarget[] {
  const holder = user.holder!;
  const replacements = itemsOfField(holder.document.root, 'replacements');
  const [first] = replacements;
  // A value that is copied from an uncertain object is uncertain too.
  const mayReadUncertain = user.isPartial && state.plan.omissions.some(({ effect }) => effect === 'changes-objects');
  if (!first || !(omitted.has(first) || mayReadUncertain)) return [];
  for (const item of replacements) omitted.add(item);
  omit(state, user, { ...UNAVAILABLE.replacementSource, at: holder.originOf(first), effect: 'changes-objects' });
  return findReplacementTargets(replacements, (path) => readReplacements(state, folder, path));
}

function readReplacements(state: Gathering, folder: string, written: string): PlacedSource[] | undefined {
  const path = withinRoot(state, treeOf(state, folder), resolve(folder, written));
  try {
    return path !== undefined && state.files.kind(path) === 'file'
      ? fileDocuments(state, path, Ownership.user)
      : undefined;
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}
