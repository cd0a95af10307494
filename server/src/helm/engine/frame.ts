import type { TemplateFault } from '../../syntax/template/tree';
import type { Engine, TemplateFunction } from '../functions/signature';
import type { Text, Value } from '../go/value';
import type { Guard, Read, TemplateSite, TextBuilder } from '../trace/source';

/** The state of one render that compiled code reads and writes. */
export interface RenderState extends Engine {
  /** The action that is running, which is where a failure is reported. */
  site: TemplateSite | undefined;
  /** The function that is running, if any. */
  callee: string | undefined;
  /** Collects what is read while a guard's condition is evaluated. */
  reads: Read[] | undefined;
}

/** One execution of a template or a definition. */
export interface Frame {
  readonly run: RenderState;
  /** The text that was compiled. Compiled code is shared by equal texts, whose origins differ. */
  readonly template: Text;
  /** By slot. `$` is the first. */
  readonly variables: Value[];
  readonly out: TextBuilder;
  guard: Guard | undefined;
}

/** Sees how templates run. Only code that was compiled for it calls it, so an ordinary render pays nothing. */
export interface RunObserver {
  /** Runs a step that may fail, and decides whether the template goes on without its result. */
  evaluate<Result>(expression: () => Result): Result | undefined;
  /** The value of each command and operand. */
  onValue(value: Value): void;
  /** The arguments of each function, before it runs. */
  onCall?(name: string, args: readonly Value[]): void;
  /** The value that `=` puts into a variable. */
  onAssignment(value: Value): void;
  /** Code that is not run. The frame's guard is the condition that decided so. */
  onSkip(code: Code, frame: Frame, dot: Value): void;
}

/** How a program has set up Go's templates. */
export interface Dialect {
  readonly functions: ReadonlyMap<string, TemplateFunction>;
  /** Go's `missingkey=error`. */
  readonly refusesMissingKeys?: boolean;
  /** What stands in for a field that its owner lacks; undefined where nothing does. */
  standInForField?(owner: Value, name: string, engine: Engine): Value;
}

/** Writes to the frame's output. It returns the jump that ended it early, if any. */
export type Code = (frame: Frame, dot: Value) => 'break' | 'continue' | void;

/** The variables in scope while a template is compiled. */
export class VariableScope {
  private readonly names = ['$'];
  /** For each name that was ever declared, its slots in scope, innermost last. */
  private readonly slots = new Map([['$', [0]]]);

  constructor(
    readonly faults: TemplateFault[],
    readonly observer: RunObserver | undefined,
    readonly dialect: Dialect,
  ) {}

  declare(name: string): number {
    const slot = this.names.push(name) - 1;
    if (!this.slots.get(name)?.push(slot)) this.slots.set(name, [slot]);
    return slot;
  }

  slotOf(name: string): number | undefined {
    return this.slots.get(name)?.at(-1);
  }

  /** Go refuses some uses of a variable that is out of scope only when they run. */
  wasDeclared(name: string): boolean {
    return this.slots.has(name);
  }

  /** Runs `compile`, and forgets the variables that it declared. */
  nested<Result>(compile: () => Result): Result {
    const count = this.names.length;
    const result = compile();
    for (const name of this.names.splice(count)) this.slots.get(name)?.pop();
    return result;
  }
}
