import { parseTemplate } from '../../syntax/template/parse';
import type { BranchNode, Statement, Template, TemplateFault } from '../../syntax/template/tree';
import { FUNCTIONS } from '../functions/table';
import { spend } from '../go/budget';
import { Failure } from '../go/failure';
import { printed } from '../go/format';
import { Dict, int, isNil, isTrue, List, Numeric, StandIn, Text, typeOf, Unknown, type Value } from '../go/value';
import { withoutValues } from '../trace/redact';
import type { Read } from '../trace/source';
import { compileCommands, compilePipeline, compileStores, type CompiledExpression } from './expressions';
import { VariableScope, type Code, type Dialect, type Frame, type RunObserver } from './frame';

interface CompiledDefinition {
  readonly name: string;
  readonly code: Code;
  /** A blank definition does not replace an earlier one. */
  readonly isBlank: boolean;
}

export interface CompiledTemplate {
  readonly code: Code;
  /** Only those that are free of faults. */
  readonly definitions: readonly CompiledDefinition[];
  readonly fault: TemplateFault | undefined;
  readonly tree: Template;
}

/** Helm takes this out again, once a whole template has run. */
export const NO_VALUE = new Text('<no value>');

const HELM: Dialect = { functions: FUNCTIONS };

/** Turns a template into closures, which hold no state and serve every render. */
export function compileTemplate(text: string, observer?: RunObserver, dialect = HELM): CompiledTemplate {
  const template = parseTemplate(text);
  const faults = [...template.faults];
  const code = compileBlock(new VariableScope(faults, observer, dialect), template.body);
  const filled = new Set<string>();
  const definitions = template.definitions.flatMap(({ name, body, start, end }) => {
    const faultsBefore = faults.length;
    const isBlank = body.every((node) => node.kind === 'text' && text.slice(node.start, node.end).trim() === '');
    if (!isBlank) {
      if (filled.has(name)) faults.push({ start, end, message: `\`${name}\` is defined twice in this file` });
      filled.add(name);
    }
    const definition = { name, isBlank, code: compileBlock(new VariableScope(faults, observer, dialect), body) };
    return faults.length === faultsBefore ? [definition] : [];
  });
  const [fault] = faults;
  return { code: fault ? failAt(fault) : code, definitions, fault, tree: template };
}

function failAt(fault: TemplateFault): Code {
  return ({ run, template }) => {
    run.site = { template, span: fault };
    const isAuthored = withoutValues(template) === template.value;
    throw new Failure(isAuthored ? fault.message : (fault.discreet ?? fault.message), 'syntax');
  };
}

function compileBlock(scope: VariableScope, statements: readonly Statement[]): Code {
  const steps = scope.nested(() => statements.map((statement) => compileStatement(scope, statement)));
  if (scope.observer) return observeBlock(scope.observer, steps);
  if (steps.length === 1) return steps[0] as Code;
  return (frame, dot) => {
    spend(steps.length);
    for (let index = 0; index < steps.length; index++) {
      const jump = (steps[index] as Code)(frame, dot);
      if (jump) return jump;
    }
  };
}

/** Tells the observer of the steps that a `break` or `continue` skips. */
function observeBlock(observer: RunObserver, steps: readonly Code[]): Code {
  const rests: Code[] = [];
  return (frame, dot) => {
    spend(steps.length);
    for (const [index, step] of steps.entries()) {
      const jump = step(frame, dot);
      if (!jump) continue;
      rests[index] ??= observeBlock(observer, steps.slice(index + 1));
      observer.onSkip(rests[index], { ...frame, guard: undefined }, dot);
      return jump;
    }
  };
}

function compileStatement(scope: VariableScope, node: Statement): Code {
  switch (node.kind) {
    case 'text':
      return (frame) => frame.out.addSlice(frame.template, node.start, node.end, frame.guard);
    case 'action': {
      const evaluate = compilePipeline(scope, node.pipeline);
      const isSilent = node.pipeline.variables.length > 0;
      return (frame, dot) => {
        const site = (frame.run.site = { template: frame.template, span: node });
        const value = evaluate(frame, dot);
        if (!isSilent) frame.out.add(isNil(value) ? NO_VALUE : printed(value), site, frame.guard);
      };
    }
    case 'template': {
      const evaluate = node.pipeline && compilePipeline(scope, node.pipeline);
      const call: Code = (frame, dot) => {
        const site = (frame.run.site = { template: frame.template, span: node });
        frame.out.add(frame.run.include(node.name, evaluate?.(frame, dot)), site, frame.guard);
      };
      const { observer } = scope;
      return observer ? (frame, dot) => observer.evaluate(() => call(frame, dot)) : call;
    }
    case 'break':
    case 'continue':
      return () => node.kind;
    case 'if':
    case 'with':
      return scope.nested(() => compileBranch(scope, node));
    case 'range':
      return scope.nested(() => compileRange(scope, node));
  }
}

/** Evaluates a condition, and makes what it read the frame's innermost guard. The caller restores the outer one. */
function enterGuard(frame: Frame, dot: Value, node: BranchNode, condition: CompiledExpression): Value {
  const { run } = frame;
  const outerReads = run.reads;
  const reads: Read[] = [];
  run.site = { template: frame.template, span: node };
  run.reads = reads;
  const value = condition(frame, dot);
  run.reads = outerReads;
  // A helper that is called in a condition decides by its own conditions.
  outerReads?.push(...reads.slice(0, 10));
  frame.guard = { reads, outer: frame.guard };
  return value;
}

function compileBranch(scope: VariableScope, node: BranchNode): Code {
  const condition = compilePipeline(scope, node.pipeline);
  const [body, otherwise] = [compileBlock(scope, node.body), compileBlock(scope, node.otherwise)];
  const movesDot = node.kind === 'with';
  const { observer } = scope;
  return (frame, dot) => {
    const outer = frame.guard;
    const value = enterGuard(frame, dot, node, condition);
    observer?.onSkip(isTrue(value) ? otherwise : body, frame, movesDot && !isTrue(value) ? value : dot);
    const jump = isTrue(value) ? body(frame, movesDot ? value : dot) : otherwise(frame, dot);
    frame.guard = outer;
    return jump;
  };
}

function compileRange(scope: VariableScope, node: BranchNode): Code {
  const collection = compileCommands(scope, node.pipeline);
  const [storeItem, storeKey] = compileStores(scope, node.pipeline).reverse();
  const [body, otherwise] = [compileBlock(scope, node.body), compileBlock(scope, node.otherwise)];
  const { observer } = scope;
  const listItems = observer ? (value: Value) => observer.evaluate(() => itemsOf(value)) ?? [] : itemsOf;
  return (frame, dot) => {
    const outer = frame.guard;
    const value = enterGuard(frame, dot, node, collection);
    const entries = value instanceof Dict ? value.sorted() : undefined;
    const items = entries?.map((entry) => entry.value) ?? listItems(value);
    storeItem?.(frame, value);
    storeKey?.(frame, value);
    observer?.onSkip(items.length > 0 ? otherwise : body, frame, items.length > 0 ? dot : undefined);
    spend(items.length);
    for (let index = 0; index < items.length; index++) {
      storeItem?.(frame, items[index]);
      storeKey?.(frame, entries ? entries[index]?.key : int(index));
      if (body(frame, items[index]) === 'break') break;
    }
    const jump = items.length === 0 ? otherwise(frame, dot) : undefined;
    frame.guard = outer;
    return jump;
  };
}

function itemsOf(value: Value): readonly Value[] {
  // An empty list is the least that satisfies `required`.
  if (isNil(value) || value instanceof StandIn) return [];
  if (value instanceof List) return value.items;
  if (value instanceof Unknown) {
    value.onGuess();
    return [];
  }
  if (!(value instanceof Numeric) || value.type === 'float64')
    throw new Failure(`\`range\` cannot go over a \`${typeOf(value)}\``);
  spend(Math.max(0, value.value));
  return Array.from({ length: value.value }, (_, index) => new Numeric(index, value.type));
}
