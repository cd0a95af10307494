import type { HelmCache } from '../cache';
import type { Code, Frame } from '../engine/frame';
import type { TemplateFile } from '../engine/templates';
import { isNil, valueAt, type Value } from '../go/value';
import type { HelmRequest } from '../request';
import type { Read } from '../trace/source';
import { CollectionContents } from './contents';
import { ExhaustiveRun, type ChartWithValues } from './exhaustive-run';

/** What counts as idle: the blocks that a template skips, or all of it. */
type IdleScope = 'skipped-blocks' | 'whole-template';

/** Watches whether idle code comes to hold anything of one list or mapping of the values. Throws `Failure`. */
export class IdleReadSearch extends ExhaustiveRun {
  private readonly contents: CollectionContents;
  private scope: IdleScope = 'skipped-blocks';

  constructor(
    cache: HelmCache,
    prepared: ChartWithValues,
    request: HelmRequest,
    private readonly path: readonly string[],
  ) {
    super(cache, prepared, request);
    this.contents = new CollectionContents(valueAt(prepared.values, path));
  }

  findsRead(template: TemplateFile, scope: IdleScope): boolean {
    this.scope = scope;
    // That prints no manifest.
    if (!template.name.endsWith('NOTES.txt')) this.run(template);
    return this.isDone;
  }

  onValue(value: Value): void {
    if (this.isInSkippedBlock || this.scope === 'whole-template') this.isDone ||= this.contents.isMadeFromPart(value);
  }

  /** Code further down may read the collection from a parent that skipped code puts into its variable. */
  onAssignment(value: Value): void {
    for (const index of this.path.keys()) this.onValue(valueAt(value, this.path.slice(index)));
  }

  override onSkip(code: Code, frame: Frame, dot: Value): void {
    // A condition that asks only about the collection itself does not switch a workload off.
    if (!frame.guard?.reads.every((read) => this.isOfCollection(read, dot))) super.onSkip(code, frame, dot);
  }

  /** A field that one of its entries lacks counts too. */
  private isOfCollection({ value, template, span }: Read, dot: Value): boolean {
    if (!isNil(value)) return this.contents.isPart(value);
    return this.contents.isPart(dot) && !template.value.slice(span.start, span.end).includes('Values');
  }
}
