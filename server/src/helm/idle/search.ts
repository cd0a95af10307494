import type { HelmCache } from '../cache';
import { chartsIn, type Chart } from '../chart/load';
import { compileTemplate, type CompiledTemplate } from '../engine/compile';
import type { Code, Frame, RunObserver } from '../engine/frame';
import { Interpreter } from '../engine/interpreter';
import { createReleaseObject } from '../engine/release';
import { collectTemplates, type TemplateFile } from '../engine/templates';
import { deepCopy } from '../go/data';
import { Failure } from '../go/failure';
import { isNil, Text, valueAt, type Dict, type Value } from '../go/value';
import type { HelmRequest } from '../request';
import { TextBuilder, type Read } from '../trace/source';
import { CollectionContents } from './contents';

interface SkippedBlock {
  readonly code: Code;
  readonly frame: Frame;
  readonly dot: Value;
  /** The skipped blocks that led to this one. None is entered twice, so a recursive helper ends. */
  readonly within: readonly Code[];
}

/**
 * Runs templates, and then every block that they skipped, with the dot and the variables that it would have had. It
 * watches whether such a block comes to hold anything of one list or mapping of the values. Throws `Failure`.
 */
export class IdleReadSearch implements RunObserver {
  /** Those that print manifests. */
  readonly templates: readonly TemplateFile[];

  private readonly contents: CollectionContents;
  private readonly hasAbsentDependency: boolean;
  private readonly interpreter: Interpreter;
  private readonly skipped: SkippedBlock[] = [];
  /** Undefined while code runs that an ordinary render runs too. */
  private within: readonly Code[] | undefined;
  private wasRead = false;

  constructor(
    { documents }: HelmCache,
    { chart, values }: { chart: Chart; values: Dict },
    request: HelmRequest,
    private readonly path: readonly string[],
  ) {
    const compiled = new Map<string, CompiledTemplate>();
    const compile = (text: string): CompiledTemplate =>
      compiled.get(text) ?? compiled.set(text, compileTemplate(text, this)).get(text)!;
    this.contents = new CollectionContents(valueAt(values, path));
    this.hasAbsentDependency = chartsIn(chart).some(({ absent }) => absent.length > 0);
    this.interpreter = new Interpreter({ compile, documents }, 'lenient');
    const release = createReleaseObject(request).fields;
    const all = collectTemplates(chart, deepCopy(values), request, release, this.interpreter);
    for (const { name, text } of all) this.interpreter.add(name, text);
    this.templates = all.filter(({ name, isPartial }) => !isPartial && !name.endsWith('NOTES.txt'));
  }

  /** `scope` says what counts as idle: the blocks that the template skips, or all of it. */
  findsRead(template: TemplateFile, scope: 'skipped-blocks' | 'whole-template'): boolean {
    this.within = scope === 'whole-template' ? [] : undefined;
    const output = this.interpreter.render(template.name, template.context());
    if (!(output instanceof Text)) throw output.failure;
    for (let block; !this.wasRead && (block = this.skipped.pop());) {
      this.within = [...block.within, block.code];
      block.code(block.frame, block.dot);
    }
    return this.wasRead;
  }

  evaluate<Result>(expression: () => Result): Result | undefined {
    try {
      return expression();
    } catch (error) {
      if (!(error instanceof Failure) || error.kind === 'limit' || error.kind === 'syntax') throw error;
      // A helper of a dependency that is not here may read anything.
      if (error.kind === 'undefined-template' && this.hasAbsentDependency) throw error;
      // Skipped code often needs values that are not set. What it reads next still counts.
      return undefined;
    }
  }

  onValue(value: Value): void {
    if (this.within) this.wasRead ||= this.contents.isMadeFromPart(value);
  }

  /** Code further down may read the collection from a parent that skipped code puts into its variable. */
  onAssignment(value: Value): void {
    for (const index of this.path.keys()) this.onValue(valueAt(value, this.path.slice(index)));
  }

  onSkip(code: Code, frame: Frame, dot: Value): void {
    const within = this.within ?? [];
    // A condition that asks only about the collection itself does not switch a workload off.
    const isAboutCollection = frame.guard?.reads.every((read) => this.isOfCollection(read, dot));
    if (isAboutCollection || within.includes(code)) return;
    const copy = { ...frame, variables: [...frame.variables], out: new TextBuilder() };
    this.skipped.push({ code, frame: copy, dot, within });
  }

  /** A field that one of its entries lacks counts too. */
  private isOfCollection({ value, template, span }: Read, dot: Value): boolean {
    if (!isNil(value)) return this.contents.isPart(value);
    return this.contents.isPart(dot) && !template.value.slice(span.start, span.end).includes('Values');
  }
}
