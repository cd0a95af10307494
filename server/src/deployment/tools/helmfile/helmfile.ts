import type { Problem } from '../../../base/problem';
import { BadSettings } from '../../../settings/file';
import type { Context } from '../../context';
import type { Declaration } from '../../deployment';
import { SharedWork } from '../../shared-work';
import type { Adapter } from '../adapter';
import { findChart, type FoundChart } from './chart';
import { SECRET_MARKER } from './layers';
import type { PlannedRelease } from './plan';
import { hasDefaultName, HELMFILE_MARKERS, listPossibleHelmfiles } from './recognize';
import { readHelmfileTree, type HelmfileTree } from './tree';

export const helmfile: Adapter = {
  rootFiles: {
    list: listRootFiles,
    read(context, file) {
      const { releases, ownFiles } = readHelmfileTree(context, file);
      return { declarations: releases.map((each) => declare(context, each)), ownFiles };
    },
  },
  reverseGuess,
  markers: [...HELMFILE_MARKERS, SECRET_MARKER],
};

/** Those that no other helmfile nests, or takes as a base or as values. */
function listRootFiles(context: Context, listOwnFiles: (file: string) => readonly string[]): string[] {
  const rank = (file: string): number => 2 * file.split('/').length - Number(hasDefaultName(file));
  const [roots, taken] = [new Set<string>(), new Set<string>()];
  for (const file of listPossibleHelmfiles(context).sort((a, b) => rank(a) - rank(b))) {
    if (taken.has(file)) continue;
    // A link to a shared helmfile counts its paths from its own folder, so the file that it leads to may be none.
    for (const own of listOwnFiles(file)) {
      if (own === context.files.realPath(file) && hasDefaultName(own)) continue;
      taken.add(own);
      roots.delete(own);
    }
    roots.add(file);
  }
  return [...roots];
}

/** The releases of one helmfile ask for the same readings. */
const reversals = new SharedWork<HelmfileTree>();

function reverseGuess(context: Context, { deploy, localId }: Declaration, guess: string): Declaration | undefined {
  if (!deploy.helmfile) return undefined;
  const { file, environment } = deploy.helmfile;
  const { releases } = reversals.getSync(context, JSON.stringify([file, environment, guess]), (inner) =>
    readHelmfileTree(inner, file, { environment, guess }),
  );
  const release = releases.find(({ declaration, chart }) => chart && declaration.localId === localId);
  return release && declare(context, release);
}

function declare(context: Context, { declaration, chart: reference }: PlannedRelease): Declaration {
  const { source } = declaration;
  if (!reference || source.kind !== 'chart') return declaration;
  let found: FoundChart;
  try {
    found = findChart(context, reference);
  } catch (error) {
    // It is reported by each check that these settings apply to.
    if (error instanceof BadSettings) return declaration;
    throw error;
  }
  const { chart, manifests, problems, remotes, files = [] } = found;
  const reason =
    'These values were not applied, since the release is not of a chart. To check the result, pipe `helmfile template` ' +
    'to `mergelint check -`.';
  const unapplied: Problem[] =
    manifests?.kustomizations[0] && source.values.length > 0
      ? [{ at: source.namedAt, kind: 'out-of-reach', need: 'transform', reason }]
      : [];
  return {
    ...declaration,
    source: manifests ?? { ...source, chart },
    problems: [...problems, ...unapplied, ...declaration.problems],
    remotes,
    referencedFiles: [...(declaration.referencedFiles ?? []), ...files],
  };
}
