import type { BranchNode, PipelineCommand, Operand, Pipeline, Statement } from '../../syntax/template/tree';
import { spend } from '../go/budget';
import { Bool, Dict, int, isTrue, List, Numeric, Text } from '../go/value';
import { buildCall, fieldOf, noteUse, subjectOf, type TermContext } from './calls';
import { isMeantAsMap } from './stand-ins';
import { and, choice, known, not, NOTHING, type Call, type Term } from './terms';

/** A template file, a `define` in one, or a value that is given to `tpl`. */
export interface TemplateSource {
  readonly file?: string;
  /** Of the whole file. */
  readonly text: string;
  readonly body: readonly Statement[];
  /** Whether it writes into its argument, as in `set . "mode" "ha"`. */
  readonly changesDot: boolean;
}

export interface Unfolding extends TermContext {
  readonly sources: ReadonlyMap<string, TemplateSource>;
  parse(text: string): readonly Statement[];
}

interface UnfoldFrame {
  readonly chart: Unfolding;
  readonly source: TemplateSource;
  readonly callers: readonly TemplateSource[];
  readonly dot: Term;
  /** All that must hold for this place to be reached. */
  readonly conditions: readonly Term[];
  readonly variables: Variable[];
}

interface Variable {
  readonly name: string;
  /** How many conditions there were at its declaration. */
  readonly depth: number;
  term: Term;
}

const MOST_ROUNDS = 40;
const MOST_CALLERS = 12;
/** To copy them for a block, or to look through them for a name. */
const VARIABLES_PER_STEP = 100;

/** `include NAME DOT`, whose body is the template of that name with every branch left open. */
export function unfoldInclude(chart: Unfolding, name: string, dot: Term, from?: UnfoldFrame): Call {
  const call: Call = { kind: 'call', name: 'include', args: [known(new Text(name)), dot] };
  return { ...call, body: unfoldBody(chart, chart.sources.get(name), dot, from) };
}

function unfoldBody(
  chart: Unfolding,
  source: TemplateSource | undefined,
  dot: Term,
  from: UnfoldFrame | undefined,
): Call['body'] {
  const { callers = [], conditions = [] } = from ?? {};
  if (!source || callers.includes(source) || callers.length >= MOST_CALLERS) return undefined;
  const variables = [{ name: '$', depth: conditions.length, term: dot }];
  let unfolded: Term | undefined;
  const body = (): Term =>
    (unfolded ??= unfoldBlock(
      { chart, source, callers: [...callers, source], dot, conditions, variables },
      source.body,
    ));
  if (source.changesDot) body();
  return body;
}

function unfoldBlock(frame: UnfoldFrame, statements: readonly Statement[]): Term {
  spend(statements.length);
  const inner = innerFrame(frame);
  const parts = statements.map((statement) => unfoldStatement(inner, statement));
  return parts.length === 0 ? NOTHING : { kind: 'sequence', parts };
}

function unfoldStatement(frame: UnfoldFrame, node: Statement): Term {
  const { file, text } = frame.source;
  switch (node.kind) {
    case 'text':
      return { kind: 'literal', text: text.slice(node.start, node.end), place: `${file ?? text}:${node.start}` };
    case 'action': {
      const term = unfoldPipeline(frame, node.pipeline);
      if (node.pipeline.variables.length > 0) return { kind: 'silent', term };
      noteUse(frame.chart, 'print', [term]);
      return term;
    }
    case 'template':
      return unfoldInclude(
        frame.chart,
        node.name,
        node.pipeline ? unfoldPipeline(frame, node.pipeline) : NOTHING,
        frame,
      );
    case 'break':
    case 'continue':
      return NOTHING;
    default:
      return unfoldBranch(innerFrame(frame), node);
  }
}

function unfoldBranch(frame: UnfoldFrame, node: BranchNode): Term {
  const test = node.kind === 'range' ? unfoldCommands(frame, node.pipeline) : unfoldPipeline(frame, node.pipeline);
  const under = (condition: Term): UnfoldFrame => ({ ...frame, conditions: [...frame.conditions, condition] });
  const body = (): Term =>
    node.kind === 'range'
      ? unfoldRounds(under(test), node, test)
      : unfoldBlock({ ...under(test), dot: node.kind === 'with' ? test : frame.dot }, node.body);
  const otherwise = (): Term => unfoldBlock(under(not(test)), node.otherwise);
  if (test.kind === 'known') return isTrue(test.value) ? body() : otherwise();
  const { file } = frame.source;
  return choice(test, body(), otherwise(), file === undefined ? undefined : { file, start: node.start, end: node.end });
}

function unfoldRounds(frame: UnfoldFrame, { pipeline, body }: BranchNode, collection: Term): Term {
  const [itemName, keyName] = pipeline.variables.toReversed();
  const parts = entriesOf(frame.chart, collection, keyName !== undefined)
    .slice(0, MOST_ROUNDS)
    .map(([step, item]) => {
      const round = { ...innerFrame(frame), dot: item };
      if (itemName) declare(round, itemName, item);
      if (keyName) declare(round, keyName, known(typeof step === 'number' ? int(step) : new Text(step)));
      return unfoldBlock(round, body);
    });
  return { kind: 'sequence', parts };
}

/** The entries that a collection starts with, or else one that is made up. */
function entriesOf(chart: Unfolding, collection: Term, isKeyRead: boolean): [string | number, Term][] {
  if (collection.kind === 'call' && collection.name === 'list') return [...collection.args.entries()];
  const value = chart.start.valueOf(collection);
  // `--set` replaces a list whole, so nothing within one can be switched.
  if (value instanceof List && isTrue(value)) return [...value.items.map(known).entries()];
  if (value instanceof Dict && isTrue(value))
    return value.sorted().map(({ key }) => [key.value, fieldOf(chart, collection, key.value)]);
  const subject = subjectOf(collection);
  if (subject.kind !== 'setting') return [[0, NOTHING]];
  const own = chart.start.at(subject.path);
  const step = isMeantAsMap(subject.path, own) || (isKeyRead && !own) ? chart.usage.standInFor(subject.path) : 0;
  return [[step, fieldOf(chart, subject, step)]];
}

function unfoldPipeline(frame: UnfoldFrame, pipeline: Pipeline): Term {
  const term = unfoldCommands(frame, pipeline);
  const [name] = pipeline.variables;
  const variable = pipeline.isAssignment ? variableNamed(frame, name) : undefined;
  if (variable) variable.term = choice(and(frame.conditions.slice(variable.depth)), term, variable.term);
  else if (name) declare(frame, name, term);
  return term;
}

function innerFrame(frame: UnfoldFrame): UnfoldFrame {
  spend(frame.variables.length / VARIABLES_PER_STEP);
  return { ...frame, variables: [...frame.variables] };
}

function variableNamed({ variables }: UnfoldFrame, name: string | undefined): Variable | undefined {
  spend(variables.length / VARIABLES_PER_STEP);
  return variables.findLast((variable) => variable.name === name);
}

function declare({ variables, conditions }: UnfoldFrame, name: string, term: Term): void {
  variables.push({ name, depth: conditions.length, term });
}

function unfoldCommands(frame: UnfoldFrame, { commands }: Pipeline): Term {
  return commands.reduce<Term[]>((piped, command) => [unfoldCommand(frame, command, piped)], [])[0] ?? NOTHING;
}

function unfoldCommand(frame: UnfoldFrame, [head, ...operands]: PipelineCommand, piped: readonly Term[]): Term {
  return unfoldOperand(frame, head, [...operands.map((operand) => unfoldOperand(frame, operand, [])), ...piped]);
}

function unfoldOperand(frame: UnfoldFrame, operand: Operand, args: readonly Term[]): Term {
  if (operand.kind === 'function') return unfoldFunction(frame, operand.name, args);
  if (operand.kind === 'reference') {
    const { root, fields } = operand;
    const named = (name: string): Term => (name === '.' ? frame.dot : (variableNamed(frame, name)?.term ?? NOTHING));
    const owner = typeof root === 'string' ? named(root) : unfoldPipeline(frame, root);
    return fields.reduce((holder, name) => fieldOf(frame.chart, holder, name, args), owner);
  }
  const { value, isFloat } = operand;
  if (typeof value === 'number') return known(new Numeric(value, isFloat ? 'float64' : 'int'));
  return value === null ? NOTHING : known(typeof value === 'string' ? new Text(value) : new Bool(value));
}

function unfoldFunction(frame: UnfoldFrame, name: string, args: readonly Term[]): Term {
  const { chart, conditions } = frame;
  const [first = NOTHING, second = NOTHING, third = NOTHING] = args;
  if (name === 'include') return unfoldInclude(chart, chart.start.textOf(first), second, frame);
  const text = name === 'tpl' && first.kind === 'setting' ? chart.start.textOf(first) : '';
  if (text.includes('{{')) {
    const source = { text, body: chart.parse(text), changesDot: false };
    return { kind: 'call', name, args, body: unfoldBody(chart, source, second, frame) };
  }
  if (name !== 'set') return buildCall(chart, name, args);
  if (first.kind === 'fields') {
    const key = chart.start.textOf(second);
    first.fields.set(key, choice(and(conditions), third, first.fields.get(key) ?? NOTHING));
  }
  return first;
}
