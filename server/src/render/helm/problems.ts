import { itemsAt } from '../../syntax/yaml/tree';
import type { Problem } from '../../text/problem';
import type { SourceSpan } from '../../text/span';
import { chartsIn, type Chart } from './chart/load';
import type { Dependency } from './chart/metadata';
import type { Incident } from './engine/interpreter';
import type { Failure } from './go/failure';
import { Stop } from './stop';
import { originOfSite } from './trace/pieces';

const REASONS: Record<Failure['kind'], (cause: string) => string> = {
  error: (cause) => `This does not render: ${cause}. Correct the template, or the values that it reads.`,
  syntax: (cause) => `The template has a syntax error: ${cause}. Correct it to have it checked.`,
  refusal: (cause) => `The chart refuses these values: ${cause}. Set what it asks for in a values file.`,
  required: (cause) => `A required value is not set: ${cause}. Set it in a values file.`,
  'undefined-template': (cause) => `This does not render: ${cause}. Define it, or correct the name.`,
  outside: (cause) => `${cause}, which is not read. Copy it into the chart to have it checked.`,
  limit: (cause) => `Rendering stopped here, since ${cause}. Look for a loop or a recursion that does not end.`,
};

/** Turns what went wrong in a render into problems, each once. In a strict render the first one throws `Stop`. */
export class ProblemLog {
  private readonly byPlace = new Map<string, Problem>();
  /** For each absent dependency, the templates that failed for want of it. */
  private readonly absent: Map<Dependency, Set<string>>;
  private hasSyntaxError = false;

  constructor(
    private readonly chart: Chart,
    private readonly mode: 'strict' | 'lenient',
  ) {
    this.absent = new Map(chartsIn(chart).flatMap(({ absent }) => absent.map((dependency) => [dependency, new Set()])));
  }

  /** `template` is the file that was running. It may have failed only because it was given a stand-in. */
  addFailure({ failure, site }: Incident, template: SourceSpan, hadStandIn: boolean): void {
    const at = (site && originOfSite(site)) ?? template;
    this.hasSyntaxError ||= failure.kind === 'syntax';
    if (this.mode === 'lenient') {
      const wanted = this.dependencyBehind({ failure, site });
      if (wanted) return void this.absent.get(wanted)?.add(template.file);
      // The definition is most likely in the file that did not parse.
      if (failure.kind === 'undefined-template' && this.hasSyntaxError) return;
    }
    if (hadStandIn && (failure.kind === 'error' || failure.kind === 'refusal')) return this.addStandInFailure(at);
    this.add(failure.kind === 'outside' ? 'out-of-reach' : 'broken', at, REASONS[failure.kind](failure.message));
  }

  addInvalidOutput(at: SourceSpan, cause: string, hadStandIn: boolean): void {
    if (hadStandIn) return this.addStandInFailure(at);
    this.add('broken', at, `This renders to YAML that Helm refuses: ${cause}. Check the indentation and quoting here.`);
  }

  addAssumption({ failure, site }: Incident, template: SourceSpan): void {
    const reason =
      failure.kind === 'required'
        ? `A required value is not set, so the chart was checked with a stand-in: ${failure.message}. Set it in a values file to check the real one.`
        : REASONS[failure.kind](failure.message);
    this.add('assumed', (site && originOfSite(site)) ?? template, reason);
  }

  all(): Problem[] {
    const dependencies = [
      ...chartsIn(this.chart).flatMap(({ borrowed }) => borrowed ?? []),
      ...Array.from(this.mode === 'lenient' ? this.absent : [], ([dependency, failed]) =>
        absence(dependency, failed.size),
      ),
    ];
    const distinct = new Map(dependencies.map((problem) => [`${problem.at.file} ${problem.at.start}`, problem]));
    return [...distinct.values(), ...this.byPlace.values()];
  }

  private addStandInFailure(at: SourceSpan): void {
    this.add(
      'out-of-reach',
      at,
      'This does not render with a stand-in for a required value. Set that value in a values file.',
    );
  }

  private add(kind: Problem['kind'], { file, start, end }: SourceSpan, reason: string): void {
    const problem = { kind, at: { file, start, end }, reason };
    if (this.mode === 'strict') throw new Stop(problem);
    const place = `${kind} ${file} ${start}`;
    if (!this.byPlace.has(place)) this.byPlace.set(place, problem);
  }

  /** An absent dependency would have brought its helpers, its defaults, its globals and what is imported from it. */
  private dependencyBehind({ failure, site }: Incident): Dependency | undefined {
    if (failure.kind === 'syntax' || failure.kind === 'limit') return undefined;
    const action = site?.template.value.slice(site.span.start, site.span.end) ?? '';
    const absent = [...this.absent.keys()];
    const named = absent.find(({ name, key }) =>
      [name, key].some((word) => action.includes(`.${word}`) || action.includes(`"${word}`)),
    );
    if (failure.kind === 'undefined-template') return named ?? absent[0];
    if (failure.kind !== 'error') return undefined;
    return (
      named ??
      absent.find(({ node }) => /\.(global|Subcharts)\b/.test(action) || itemsAt(node, 'import-values').length > 0)
    );
  }
}

function absence({ name, at }: Dependency, failedTemplates: number): Problem {
  const others = failedTemplates === 1 ? 'the template that needs it' : `the ${failedTemplates} templates that need it`;
  const loss = failedTemplates === 0 ? 'the chart was checked without it' : `it and ${others} were not checked`;
  return {
    kind: 'out-of-reach',
    at,
    reason: `Dependency \`${name}\` is not under \`charts/\`, so ${loss}. Run \`helm dependency build\`.`,
  };
}
