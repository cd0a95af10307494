import { dirname, relative } from 'pathe';
import { groupBy } from '../../../base/group';
import { startOfFile } from '../../../base/span';
import { chartOwning } from '../../../helm/chart/layout';
import { isExcluded } from '../../../settings/settings-in-force';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import type { Adapter } from '../adapter';

export const kustomize: Adapter = { findRoots };

/** The kustomizations that no other one includes. A component is built through what uses it. */
function findRoots(context: Context): Declaration[] {
  const { inventory, named } = context;
  const kustomizations = inventory.listFiles(context).flatMap((file) => {
    const kustomization = inventory.kustomizationOf(context, file);
    return kustomization && chartOwning(context.files, file) === undefined ? { file, ...kustomization } : [];
  });
  const inclusions = groupBy(
    kustomizations.flatMap((by) => (isExcluded(context, by.file) ? [] : by.resources.map((path) => ({ path, by })))),
    ({ path }) => path,
  );
  const isIncluded = (file: string): boolean => {
    const includersOf = (each: string): typeof kustomizations =>
      inclusions.get(dirname(each))?.map(({ by }) => by) ?? [];
    const above = new Set(includersOf(file));
    for (const includer of above) includersOf(includer.file).forEach((next) => above.add(next));
    // One that includes itself is built, so that kustomize can name the cycle.
    return [...above].every((each) => each.file !== file) && [...above].some(({ isComponent }) => !isComponent);
  };
  return kustomizations
    .filter(({ file, isComponent }) => !isComponent && (named?.has(dirname(file)) || !isIncluded(file)))
    .map(({ file }) => declareOverlay(context, file));
}

function declareOverlay({ root }: Context, file: string): Declaration {
  return {
    name: relative(root, dirname(file)) || '.',
    localId: '',
    tool: 'kustomize',
    declaredAt: startOfFile(file),
    source: { kind: 'manifests', files: [], kustomizations: [file] },
    transforms: [],
    deploy: {},
    basis: 'inferred',
    problems: [],
  };
}
