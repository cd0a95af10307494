import type { HelmCache } from '../cache';
import { chartsIn, type Chart } from '../chart/load';
import { compileTemplate, type CompiledTemplate } from '../engine/compile';
import type { Code, Frame, RunObserver } from '../engine/frame';
import { Interpreter } from '../engine/interpreter';
import { createReleaseObject } from '../engine/release';
import { collectTemplates, type TemplateFile } from '../engine/templates';
import { deepCopy } from '../go/data';
import { Failure } from '../go/failure';
import { Text, type Dict, type Value } from '../go/value';
import type { HelmRequest } from '../request';
import { TextBuilder } from '../trace/source';

interface SkippedBlock {
  readonly code: Code;
  readonly frame: Frame;
  readonly dot: Value;
  /** The skipped blocks that led to this one. None is entered twice, so a recursive helper ends. */
  readonly within: readonly Code[];
}

export interface ChartWithValues {
  readonly chart: Chart;
  /** Coalesced. */
  readonly values: Dict;
}

/**
 * Runs templates, and then every block that they skipped, with the dot and the variables that it would have had.
 * Throws `Failure`.
 */
export abstract class ExhaustiveRun implements RunObserver {
  /** All but the helper files. */
  readonly templates: readonly TemplateFile[];

  protected readonly interpreter: Interpreter;
  /** Set once no more blocks need to run. */
  protected isDone = false;
  private readonly hasAbsentDependency: boolean;
  private readonly skipped: SkippedBlock[] = [];
  private within: readonly Code[] = [];

  constructor({ documents }: HelmCache, { chart, values }: ChartWithValues, request: HelmRequest) {
    const compiled = new Map<string, CompiledTemplate>();
    const compile = (text: string): CompiledTemplate =>
      compiled.get(text) ?? compiled.set(text, compileTemplate(text, this)).get(text)!;
    this.hasAbsentDependency = chartsIn(chart).some(({ absent }) => absent.length > 0);
    this.interpreter = new Interpreter({ compile, documents }, 'lenient');
    const release = createReleaseObject(request).fields;
    const all = collectTemplates(chart, deepCopy(values), request, release, this.interpreter);
    for (const { name, text } of all) this.interpreter.add(name, text);
    this.templates = all.filter(({ isPartial }) => !isPartial);
  }

  abstract onValue(value: Value): void;
  abstract onAssignment(value: Value): void;

  run(template: TemplateFile): void {
    this.within = [];
    const output = this.interpreter.render(template.name, template.context());
    if (!(output instanceof Text)) throw output.failure;
    for (let block; !this.isDone && (block = this.skipped.pop());) {
      this.within = [...block.within, block.code];
      block.code(block.frame, block.dot);
    }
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

  onSkip(code: Code, frame: Frame, dot: Value): void {
    const { within } = this;
    if (within.includes(code)) return;
    const copy = { ...frame, variables: [...frame.variables], out: new TextBuilder() };
    this.skipped.push({ code, frame: copy, dot, within });
  }

  /** False while code runs that an ordinary render runs too. */
  protected get isInSkippedBlock(): boolean {
    return this.within.length > 0;
  }
}
