import { itemsAt } from '../../syntax/yaml/tree';
import { groupBy } from '../../base/group';
import type { Problem } from '../../base/problem';
import { quoted } from '../../base/quote';
import type { Failure } from '../go/failure';
import type { TemplateSite } from '../trace/source';
import { chartsIn, type AbsentDependency, type Chart } from './load';
import { textAt, type Dependency } from './metadata';

interface MissingChart {
  readonly dependency: AbsentDependency;
  /** The templates that failed because it is missing. */
  readonly failed: Set<string>;
}

/** The dependencies that `charts/` does not meet. Each is one problem, which includes the failures that it causes. */
export class Unvendored {
  private readonly charts: Chart[];
  private readonly missing: MissingChart[];

  constructor(root: Chart) {
    this.charts = chartsIn(root);
    this.missing = this.charts.flatMap(({ absent }) => absent.map((dependency) => ({ dependency, failed: new Set() })));
  }

  /** Whether the failure of a template may follow from an absent dependency. If so, it is counted. */
  explains(failure: Failure, site: TemplateSite | undefined, template: string): boolean {
    const cause = findCause(failure, site, this.missing);
    cause?.failed.add(template);
    return cause !== undefined;
  }

  problems(): Problem[] {
    const problems = [...this.charts.flatMap(describeSubstitute), ...this.missing.map(describeMissing)];
    // A chart that two others depend on is loaded twice.
    return [...groupBy(problems, ({ at }) => `${at.file} ${at.start}`).values()].map(([first]) => first);
  }
}

function describeMissing({ dependency, failed }: MissingChart): Problem {
  const { name, at, mismatch, isRemote } = dependency;
  const templates = failed.size === 1 ? 'the template that needs it' : `the ${failed.size} templates that need it`;
  const effect = failed.size > 0 ? `it and ${templates} were not checked` : 'the chart was checked without it';
  const other = mismatch
    ? ` A chart of that name is at \`${mismatch.path}\` with ${describeVersions(mismatch.version, dependency)}.`
    : '';
  const step = mismatch ? 'Correct the version, or run' : 'Run';
  const command = isRemote ? '`mergelint fetch`' : '`helm dependency build`';
  const reason = `Dependency ${quoted(name)} is not under \`charts/\`, so ${effect}.${other} ${step} ${command}.`;
  return { kind: 'out-of-reach', need: isRemote ? 'fetch' : 'chart', at, reason };
}

function describeSubstitute({ borrowed, unmetDependency: unmet, metadata }: Chart): Problem[] {
  if (borrowed) {
    const { name, at } = borrowed.dependency;
    const reason = `Dependency ${quoted(name)} is not under \`charts/\`, so the chart in \`${borrowed.path}\` stood in for it. Run \`helm dependency build\`.`;
    return [{ kind: 'assumed', at, reason }];
  }
  // With no version and no alias, a dependency asks for nothing that the vendored chart lacks.
  if (!unmet || (unmet.key === unmet.name && !textAt(unmet.node, 'version'))) return [];
  const alias = unmet.key === unmet.name ? '' : `, without the alias ${quoted(unmet.key)}`;
  const reason = `Dependency ${quoted(unmet.name)} is under \`charts/\` with ${describeVersions(metadata.version, unmet)}. Helm renders that copy${alias}, so it was checked too. Correct the version, or run \`helm dependency update\`.`;
  return [{ kind: 'assumed', at: unmet.at, reason }];
}

function describeVersions(found: string, { node }: Dependency): string {
  const wanted = textAt(node, 'version');
  return `version ${quoted(found)}, where ${wanted ? `${quoted(wanted)} is wanted` : 'the dependency states none'}`;
}

/** The paths of the values that are meant for absent dependencies. `chart` has lost those that are turned off. */
export function absentPaths({ absent, metadata, subcharts }: Chart): string[] {
  return [
    ...absent.map(({ key }) => key).filter((key) => metadata.dependencies?.some((enabled) => enabled.key === key)),
    ...subcharts.flatMap((subchart) => absentPaths(subchart).map((path) => `${subchart.name}.${path}`)),
  ];
}

/** A dependency would have brought its helpers, its defaults, its globals and what is imported from it. */
function findCause(
  { kind }: Failure,
  site: TemplateSite | undefined,
  suspects: readonly MissingChart[],
): MissingChart | undefined {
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
