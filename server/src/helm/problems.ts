import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { Chart } from './chart/load';
import { Unvendored } from './chart/unvendored';
import type { Incident } from './engine/interpreter';
import { Failure } from './go/failure';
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
  private readonly unvendored: Unvendored | undefined;
  private hasSyntaxError = false;

  constructor(
    chart: Chart,
    private readonly mode: 'strict' | 'lenient',
  ) {
    this.unvendored = mode === 'lenient' ? new Unvendored(chart) : undefined;
  }

  /** `template` is the file that was running. It may have failed only because it was given a stand-in. */
  addFailure({ failure, site }: Incident, template: SourceSpan, hadStandIn: boolean): void {
    const at = (site && originOfSite(site)) ?? template;
    this.hasSyntaxError ||= failure.kind === 'syntax';
    // The definition is most likely in the file that did not parse.
    if (failure.kind === 'undefined-template' && this.hasSyntaxError) return;
    if (this.unvendored?.explains(failure, site, template.file)) return;
    if (hadStandIn && (failure.kind === 'error' || failure.kind === 'refusal')) return this.addStandInFailure(at);
    const kind = failure.kind === 'outside' ? 'out-of-reach' : 'broken';
    const details = {
      ...(failure.kind === 'limit' && { isLimit: true }),
      ...(failure.kind === 'refusal' && { isRefusal: true }),
    };
    this.add(kind, at, REASONS[failure.kind](failure.message), details);
  }

  addInvalidOutput(at: SourceSpan, cause: string, template: SourceSpan, hadStandIn: boolean): void {
    if (this.unvendored?.explains(new Failure(cause), undefined, template.file)) return;
    if (hadStandIn) return this.addStandInFailure(at);
    this.add('broken', at, `This renders to YAML that Helm refuses: ${cause}. Check the indentation and quoting here.`);
  }

  addAssumption({ failure, site }: Incident, template: SourceSpan): void {
    const reason =
      failure.kind === 'required'
        ? `A required value is not set, so the chart was checked with a stand-in: ${failure.message}. Set it in a values file to check the real one.`
        : REASONS[failure.kind](failure.message);
    this.add(
      'assumed',
      (site && originOfSite(site)) ?? template,
      reason,
      failure.kind === 'required' ? { need: 'values' } : {},
    );
  }

  all(): Problem[] {
    return [...(this.unvendored?.problems() ?? []), ...this.byPlace.values()];
  }

  private addStandInFailure(at: SourceSpan): void {
    this.add(
      'out-of-reach',
      at,
      'This does not render with a stand-in for a required value. Set that value in a values file.',
      { need: 'values' },
    );
  }

  private add(
    kind: Problem['kind'],
    { file, start, end }: SourceSpan,
    reason: string,
    details: Pick<Problem, 'need' | 'isLimit' | 'isRefusal'> = {},
  ): void {
    const problem = { kind, at: { file, start, end }, reason, ...details };
    if (this.mode === 'strict') throw new Stop(problem);
    const place = `${kind} ${file} ${start}`;
    if (!this.byPlace.has(place)) this.byPlace.set(place, problem);
  }
}
