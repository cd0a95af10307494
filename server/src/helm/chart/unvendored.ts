import { itemsAt } from '../../syntax/yaml/tree';
import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import type { Failure } from '../go/failure';
import type { Site } from '../trace/source';
import { chartsIn, type Chart } from './load';
import type { Dependency } from './metadata';

interface Gap {
  readonly dependency: Dependency;
  /** The chart that stood in for it, if any. */
  readonly substitute?: Chart;
  /** The templates that failed for want of the real one. */
  readonly failed: Set<string>;
}

/** The dependencies that are not under `charts/`. Each is one problem, which takes in the failures that it causes. */
export class Unvendored {
  private readonly gaps: Gap[];

  constructor(root: Chart) {
    const gaps = chartsIn(root).flatMap((chart): Gap[] => [
      ...(chart.borrowed
        ? [{ dependency: chart.borrowed.dependency, substitute: chart, failed: new Set<string>() }]
        : []),
      ...chart.absent.map((dependency) => ({ dependency, failed: new Set<string>() })),
    ]);
    // A chart that two others depend on is loaded twice.
    this.gaps = [...new Map(gaps.map((gap) => [`${gap.dependency.at.file} ${gap.dependency.at.start}`, gap])).values()];
  }

  /** Whether a failure may follow from a dependency that is absent, or is here in another version. If so, it is counted. */
  explains(failure: Failure, site: Site | undefined, files: readonly [running: string, failing: string]): boolean {
    const suspects = this.gaps.filter(({ substitute }) => !substitute || substitute.borrowed?.isOtherVersion);
    const holds = ({ folder }: Chart): boolean => files.some((file) => file.startsWith(`${folder.path}/templates/`));
    const gap =
      suspects.find(({ substitute }) => substitute && chartsIn(substitute).some(holds)) ??
      wantedBy(failure, site, suspects);
    gap?.failed.add(files[0]);
    return gap !== undefined;
  }

  problems(): Problem[] {
    return this.gaps.map(({ dependency: { name, at }, substitute, failed }) => {
      const templates = failed.size === 1 ? 'the template that needs it' : `the ${failed.size} templates that need it`;
      const standIn = substitute && `the chart in \`${substitute.borrowed?.path}\``;
      const [whole, partial] = standIn
        ? [`so ${standIn} stood in for it`, `and ${standIn} is another version, so ${templates} could not be checked`]
        : ['so the chart was checked without it', `so it and ${templates} were not checked`];
      const reason = `Dependency ${quoted(name)} is not under \`charts/\`, ${failed.size > 0 ? partial : whole}. Run \`helm dependency build\`.`;
      return { kind: substitute && failed.size === 0 ? 'assumed' : 'out-of-reach', at, reason };
    });
  }
}

/** The paths of the values that are meant for absent dependencies. `chart` has lost those that are turned off. */
export function absentPaths({ absent, metadata, subcharts }: Chart): string[] {
  return [
    ...absent.filter((dependency) => metadata.dependencies?.includes(dependency)).map(({ key }) => key),
    ...subcharts.flatMap((subchart) => absentPaths(subchart).map((path) => `${subchart.name}.${path}`)),
  ];
}

/** A dependency would have brought its helpers, its defaults, its globals and what is imported from it. */
function wantedBy({ kind }: Failure, site: Site | undefined, suspects: readonly Gap[]): Gap | undefined {
  const action = site?.template.value.slice(site.span.start, site.span.end) ?? '';
  const named = suspects.find(({ dependency: { name, key } }) =>
    [name, key].some((word) => action.includes(`.${word}`) || action.includes(`"${word}`)),
  );
  if (kind === 'undefined-template') return named ?? suspects[0];
  if (kind !== 'error' || !site) return undefined;
  return (
    named ??
    suspects.find(
      ({ dependency }) => /\.(global|Subcharts)\b/.test(action) || itemsAt(dependency.node, 'import-values').length > 0,
    )
  );
}
