import type { Declaration, DeclaredValues } from './deployment';

/** Keeps the place of a layer. */
const OMITTED_LAYER: DeclaredValues = { kind: 'set', argument: '' };

/** The names and places of a declaration, which give it its place in the tree and may be kept on disk. */
export function omitValues(declaration: Declaration): Declaration {
  const { name, localId, variant, tool, declaredAt, source, deploy, basis, problems, remotes } = declaration;
  const identity = { name, localId, variant, tool, declaredAt, basis };
  const common = { ...identity, deploy, problems, remotes, possibleInputs: declaration.possibleInputs, transforms: [] };
  if (source.kind === 'manifests') return { ...common, source };
  const values = source.values.map((layer) => (layer.kind === 'file' ? layer : OMITTED_LAYER));
  return { ...common, source: { ...source, values, release: {} } };
}

/** One that can be rendered. What the tree has added to it stays. */
export async function restoreValues<Kept extends Declaration>(kept: Kept): Promise<Kept> {
  if (!kept.omitted) return kept;
  const whole = await kept.omitted.declareAgain();
  const source =
    kept.source.kind === 'chart' && whole.source.kind === 'chart'
      ? { ...kept.source, values: whole.source.values, release: whole.source.release }
      : kept.source;
  return { ...whole, ...kept, source, transforms: whole.transforms, omitted: undefined };
}
