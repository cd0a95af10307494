import type {
  PipelineCommand,
  Constant,
  FunctionName,
  Operand,
  Pipeline,
  FieldReference,
} from '../../syntax/template/tree';
import { entryOf } from '../functions/builtins';
import { spend } from '../go/budget';
import { Failure } from '../go/failure';
import { Bool, Dict, isScalar, isTrue, Numeric, Struct, Text, typeOf, type Value } from '../go/value';
import type { ValueSource } from '../trace/source';
import type { Dialect, Frame, RenderState, VariableScope } from './frame';

export type CompiledExpression = (frame: Frame, dot: Value) => Value;

const NO_ARGUMENTS: readonly Value[] = [];

/** The value of a pipeline, which is also stored in its variable, if it has one. */
export function compilePipeline(scope: VariableScope, pipeline: Pipeline): CompiledExpression {
  const evaluate = compileCommands(scope, pipeline);
  const [store] = compileStores(scope, pipeline);
  if (!store) return evaluate;
  return (frame, dot) => {
    const value = evaluate(frame, dot);
    store(frame, value);
    return value;
  };
}

/** A piped value is the last argument of the next command. */
export function compileCommands(scope: VariableScope, { commands }: Pipeline): CompiledExpression {
  return commands.reduce<CompiledExpression | undefined>(
    (piped, command) => observe(scope, compileCommand(scope, command, piped)),
    undefined,
  ) as CompiledExpression;
}

export function compileStores(
  scope: VariableScope,
  { variables, isAssignment }: Pipeline,
): ((frame: Frame, value: Value) => void)[] {
  return variables.map((name) => {
    const slot = isAssignment ? scope.slotOf(name) : scope.declare(name);
    if (slot === undefined) return failing(`\`${name}\` is set before it is declared`);
    const observer = isAssignment ? scope.observer : undefined;
    return (frame, value) => {
      observer?.onAssignment(value);
      frame.variables[slot] = value;
    };
  });
}

function observe({ observer }: VariableScope, expression: CompiledExpression): CompiledExpression {
  if (!observer) return expression;
  return (frame, dot) => {
    const value = observer.evaluate(() => expression(frame, dot));
    observer.onValue(value);
    return value;
  };
}

function failing(message: string): () => never {
  return () => {
    throw new Failure(message);
  };
}

function compileCommand(
  scope: VariableScope,
  [head, ...operands]: PipelineCommand,
  piped: CompiledExpression | undefined,
): CompiledExpression {
  const args = operands.map((operand) => observe(scope, compileOperand(scope, operand)));
  if (head.kind === 'function') return compileCall(scope, head, args, piped);
  if (head.kind === 'constant' && head.value === null) return failing('`nil` is not a command');
  const hasArguments = args.length > 0 || piped !== undefined;
  if (hasArguments && (head.kind === 'constant' || head.fields.length === 0))
    return failing('arguments follow something that is not a function');
  if (head.kind === 'constant') return compileConstant(head);
  const read = compileReference(scope, head, piped ? [...args, piped] : args);
  return (frame, dot) => read(frame, dot) ?? undefined;
}

function compileOperand(scope: VariableScope, operand: Operand): CompiledExpression {
  if (operand.kind === 'constant') return compileConstant(operand);
  return operand.kind === 'function'
    ? compileCall(scope, operand, [], undefined)
    : compileReference(scope, operand, []);
}

function compileConstant({ value, isFloat, start, end }: Constant): CompiledExpression {
  if (value === null) return () => undefined;
  return ({ template }) => {
    const source: ValueSource = { kind: 'parsed', base: template, start, end, style: 'plain' };
    if (typeof value === 'string') return new Text(value, source);
    return typeof value === 'number'
      ? new Numeric(value, isFloat ? 'float64' : 'int', source)
      : new Bool(value, source);
  };
}

function compileCall(
  scope: VariableScope,
  { name, start, end }: FunctionName,
  args: readonly CompiledExpression[],
  piped: CompiledExpression | undefined,
): CompiledExpression {
  if (name === 'and' || name === 'or') return compileShortCircuit(name, args, piped);
  const call = scope.dialect.functions.get(name);
  if (!call) {
    const message = `there is no function \`${name}\``;
    scope.faults.push({ start, end, message, discreet: 'it calls a function that does not exist' });
    return failing(message);
  }
  const { observer } = scope;
  return (frame, dot) => {
    // What is piped in runs first, which matters where it changes a map.
    const last = piped?.(frame, dot);
    const values: Value[] = [];
    for (const argument of args) values.push(argument(frame, dot));
    if (piped) values.push(last);
    spend(1 + values.length / 4);
    observer?.onCall?.(name, values);
    const { run } = frame;
    run.callee = name;
    const result = call(values, run);
    run.callee = undefined;
    return result ?? undefined;
  };
}

function compileShortCircuit(
  name: 'and' | 'or',
  args: readonly CompiledExpression[],
  piped: CompiledExpression | undefined,
): CompiledExpression {
  if (args.length === 0) return piped ?? failing(`\`${name}\` has no arguments`);
  const decisive = name === 'or';
  return (frame, dot) => {
    const last = piped?.(frame, dot);
    let value: Value;
    for (const argument of args) {
      value = argument(frame, dot);
      if (isTrue(value) === decisive) return value ?? undefined;
    }
    return (piped ? last : value) ?? undefined;
  };
}

/** `args` go to the last field, which must then be a method. */
function compileReference(
  scope: VariableScope,
  reference: FieldReference,
  args: readonly CompiledExpression[],
): CompiledExpression {
  const { fields } = reference;
  const root = compileRoot(scope, reference);
  const isNamed = typeof reference.root === 'string';
  if (fields.length === 0 && !isNamed) return root;
  return (frame, dot) => {
    let value = root(frame, dot);
    for (let index = 0; index < fields.length && value !== undefined; index++) {
      const isCall = args.length > 0 && index === fields.length - 1;
      const given = isCall ? args.map((argument) => argument(frame, dot)) : NO_ARGUMENTS;
      value = fieldOf(scope.dialect, frame.run, value, reference, index, given);
    }
    frame.run.reads?.push({ template: frame.template, span: reference, value });
    return value;
  };
}

function compileRoot(scope: VariableScope, { root, start, end }: FieldReference): CompiledExpression {
  if (typeof root !== 'string') return compilePipeline(scope, root);
  if (root === '.') return (_, dot) => dot;
  const slot = scope.slotOf(root);
  if (slot !== undefined) return (frame) => frame.variables[slot];
  const message = `\`${root}\` is not declared`;
  if (!scope.wasDeclared(root)) scope.faults.push({ start, end, message, discreet: 'a variable is not declared' });
  return failing(message);
}

function fieldOf(
  dialect: Dialect,
  run: RenderState,
  owner: NonNullable<Value> | null,
  reference: FieldReference,
  index: number,
  args: readonly Value[],
): Value {
  const name = reference.fields[index] as string;
  if (owner !== null && !isScalar(owner)) {
    const method = owner.type.methods?.get(name);
    if (method) return method(args);
    if (args.length > 0) throw new Failure(`\`${name}\` is not a method, but has arguments`);
    if (owner instanceof Dict && (!dialect.refusesMissingKeys || owner.entries.has(name))) return entryOf(owner, name);
    if (owner instanceof Struct && owner.fields.entries.has(name)) return owner.fields.get(name);
  }
  const standIn = dialect.standInForField?.(owner, name, run);
  if (standIn !== undefined) return standIn;
  const root = typeof reference.root !== 'string' ? '(…)' : reference.root.replace('.', '');
  const path = [root, ...reference.fields.slice(0, index)].join('.') || '.';
  if (owner instanceof Dict) throw new Failure(`\`${path}\` has no key \`${name}\``);
  throw new Failure(
    `\`${path}\` ${owner === null ? 'is not set' : `is of type \`${typeOf(owner)}\``}, so it has no field \`${name}\``,
  );
}
