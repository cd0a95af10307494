import type { HelmRender } from '../helm/render';
import { fieldOf } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import type { Problem } from '../base/problem';
import type { Outcome } from './check';
import type { Finding } from './finding';
import type { Rendering } from '../deployment/rendering';

/** What is kept of a target's outcome once its resources are let go. */
export interface Verdict {
  readonly findings: readonly Finding[];
  /** Set where the target is a chart with its defaults, or with one values file that was found beside it. */
  readonly guess: { readonly chart: string; readonly valuesFile: string | undefined } | undefined;
  /** Set where the target is a plain file: the problems of the releases that its GitOps objects ask for. */
  readonly manifest: { readonly file: string; readonly releaseProblems: ReadonlySet<Problem> } | undefined;
  /** The charts and subcharts that rendered here with some values, and without a failure. */
  readonly soundCharts: readonly string[];
  /** The charts that GitOps objects asked for here. */
  readonly releases: readonly { readonly chart: string; readonly valuesFiles: readonly string[] }[];
  /** The files whose GitOps objects an overlay built here. */
  readonly builtFiles: readonly string[];
}

export function verdictOf({ target, renderings, findings }: Outcome): Verdict {
  const followed = renderings.slice(1);
  const isGuess =
    target.kind === 'chart' && !target.release && target.valuesFiles.length < 2 && target.set.length === 0;
  return {
    findings,
    guess: isGuess && target.chart ? { chart: target.chart, valuesFile: target.valuesFiles[0] } : undefined,
    manifest:
      target.kind === 'manifest'
        ? { file: target.file, releaseProblems: new Set(followed.flatMap(({ problems }) => problems)) }
        : undefined,
    soundCharts: renderings.flatMap(({ subject, problems }) =>
      subject.kind === 'chart' && subject.request.values.length > 0 && problems.every(({ kind }) => kind !== 'broken')
        ? [subject.request.chart, ...subchartsOf(subject.render)]
        : [],
    ),
    releases: followed.flatMap(({ subject }) =>
      subject.kind === 'chart' ? [{ chart: subject.request.chart, valuesFiles: subject.when.valuesFiles }] : [],
    ),
    builtFiles: renderings.flatMap(builtFilesOf),
  };
}

/** What some targets have checked as part of a whole. */
export interface Coverage {
  readonly soundCharts: ReadonlySet<string>;
  readonly releasedCharts: ReadonlySet<string>;
  readonly releasedValues: ReadonlySet<string>;
  readonly builtFiles: ReadonlySet<string>;
}

export function coverageOf(verdicts: readonly Verdict[]): Coverage {
  const releases = verdicts.flatMap((verdict) => verdict.releases);
  return {
    soundCharts: new Set(verdicts.flatMap(({ soundCharts }) => soundCharts)),
    releasedCharts: new Set(releases.map(({ chart }) => chart)),
    releasedValues: new Set(releases.flatMap(({ valuesFiles }) => valuesFiles)),
    builtFiles: new Set(verdicts.flatMap(({ builtFiles }) => builtFiles)),
  };
}

/** The findings of many targets together. */
export function standingFindings(verdicts: readonly Verdict[]): Finding[] {
  const coverage = coverageOf(verdicts);
  return withoutForeseen(verdicts.flatMap((verdict) => standingUnder(coverage, verdict)));
}

/** A target's findings, less the problems that come only of checking a part apart from its whole. */
export function standingUnder(coverage: Coverage, { findings, guess, manifest }: Verdict): readonly Finding[] {
  if (manifest && coverage.builtFiles.has(manifest.file))
    return findings.filter(({ problem }) => !problem || !manifest.releaseProblems.has(problem));
  if (!guess) return findings;
  const { chart, valuesFile } = guess;
  const isSuperseded =
    valuesFile === undefined ? coverage.soundCharts.has(chart) : coverage.releasedValues.has(valuesFile);
  if (isSuperseded) return findings.filter(({ problem }) => !problem || isAboutDependency(problem));
  return coverage.releasedCharts.has(chart) ? findings.map(excused) : findings;
}

/** What the search foresees is no news where a stack or a GitOps object shows it already. */
export function withoutForeseen(findings: Finding[]): Finding[] {
  const isForeseen = ({ code }: Finding): boolean => code === 'duplicate-when-enabled';
  if (!findings.some(isForeseen)) return findings;
  const idOf = ({ at, key }: Finding): string => `${at.file}\0${at.start}\0${key}`;
  const shown = new Set(findings.filter((each) => !isForeseen(each) && each.code !== 'shared-merge-key').map(idOf));
  return findings.filter((finding) => !isForeseen(finding) || !shown.has(idOf(finding)));
}

/** No values make up for a dependency that is not here. */
export function isAboutDependency({ at, kind }: Problem): boolean {
  return kind !== 'broken' && /\/(Chart|requirements)\.yaml$/.test(at.file);
}

/** A `file://` dependency lies outside its parent, and so is also checked on its own. */
function subchartsOf({ documents }: HelmRender): string[] {
  const folderOf = (template: string): string => template.slice(0, template.lastIndexOf('/templates/'));
  return [...groupBy(documents, ({ templatePath }) => folderOf(templatePath)).values()].flatMap((sources) => {
    const source = sources.find(({ document }) => document.root);
    return source?.document.root ? folderOf(source.originOf(source.document.root).file) : [];
  });
}

function builtFilesOf({ subject, resources }: Rendering): string[] {
  return (subject.kind === 'overlay' ? resources : [])
    .filter(({ kind }) => kind === 'HelmRelease' || kind.startsWith('Application'))
    .map(({ source, root }) => source.originOf(fieldOf(root, 'kind') ?? root).file);
}

/** A chart that GitOps objects deploy may well need the values that they add. */
function excused(finding: Finding): Finding {
  const { problem } = finding;
  return problem?.kind === 'broken' && !problem.isYamlSyntax
    ? { ...finding, problem: { ...problem, kind: 'out-of-reach' } }
    : finding;
}
