import { join } from 'pathe';
import { resolvesInside } from '../../../base/files';
import { Ownership } from '../../../base/origin';
import type { Problem } from '../../../base/problem';
import { startOfFile } from '../../../base/span';
import { holdsUnknown } from '../../../base/unknown';
import { fileDocuments } from '../../../helm/embedded';
import { Failure } from '../../../helm/go/failure';
import { Dict, type Value } from '../../../helm/go/value';
import type { Resource } from '../../../kube/resource';
import type { Context } from '../../context';
import { applyMergePatch, toDocument, toValue } from './data';

interface OverriddenSource {
  readonly source: Resource;
  readonly files: readonly string[];
  readonly problems: readonly Problem[];
}

/** A source under the `.argocd-source.yaml` of its folder, and then the `.argocd-source-NAME.yaml`. */
export function applyOverrides(context: Context, source: Resource, folder: string, base: string): OverriddenSource {
  const at = source.source.originOf(source.root);
  const problems: Problem[] = [];
  const present = context.files.list(folder).filter((name) => /^\.argocd-source(-.+)?\.yaml$/.test(name));
  if (holdsUnknown(source.name) && present.some((name) => name !== '.argocd-source.yaml')) {
    const reason = "The Application's name is not known here, so its `.argocd-source-NAME.yaml` was not applied.";
    problems.push({ at, kind: 'out-of-reach', need: 'values', reason });
  }
  const files = ['.argocd-source.yaml', `.argocd-source-${source.name}.yaml`]
    .flatMap((name) => (present.includes(name) ? join(folder, name) : []))
    .filter((file) => context.files.kind(file) === 'file');
  const patches = files.flatMap((file) => {
    const patch = readPatch(context, file, base);
    if (patch && 'reason' in patch) problems.push(patch);
    return patch && !('reason' in patch) ? [patch] : [];
  });
  if (patches.length === 0) return { source, files, problems };
  const merged = toDocument(context, patches.reduce(applyMergePatch, toValue(context, source.source, source.root)), at);
  const { root } = merged.document;
  if (root?.kind !== 'mapping') throw new Failure('the source is not a mapping');
  return { source: { ...source, source: merged, root }, files, problems };
}

function readPatch(context: Context, file: string, base: string): Value | Problem {
  const refuse = (cause: string): Problem => ({
    at: startOfFile(file),
    kind: 'broken',
    reason: `These overrides were not applied, since ${cause}.`,
  });
  if (!resolvesInside(context.files, base, file)) return refuse('the file is a link that leads out of the repository');
  const written = fileDocuments(context, file, Ownership.user).find(
    ({ document }) => document.root ?? document.faults[0],
  );
  const { root, faults: [fault] = [] } = written?.document ?? {};
  if (fault) return refuse(`the file cannot be read as YAML: ${fault.message}`);
  if (!written || !root) return undefined;
  return root.kind === 'mapping' ? withEffect(toValue(context, written, root)) : refuse('they are not a mapping');
}

/** An override cannot point the source elsewhere, and its nulls delete nothing but keys of `valuesObject`. */
function withEffect(patch: Value, isTop = true): Value {
  if (!(patch instanceof Dict)) return patch;
  const kept = new Dict();
  for (const { key, value } of patch.entries.values()) {
    if (value === null || (isTop && /^(repoURL|path|chart|targetRevision)$/.test(key.value))) continue;
    kept.set(key, key.value === 'valuesObject' ? value : withEffect(value, false));
  }
  return kept;
}
