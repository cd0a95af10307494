import type { Span } from '../../base/span';
import { isSpace, lexActions, type Action } from './lex';
import { ActionFault, checkNesting, parsePipeline, unquote } from './pipeline';
import type { BranchNode, TemplateDefinition, Pipeline, Statement, Template, TemplateFault } from './tree';

interface OpenBlock extends Span {
  readonly keyword: string;
  /** Where statements go now. */
  statements: Statement[];
  /** The branch that an `else` would continue. */
  branch?: BranchNode;
  readonly definition?: TemplateDefinition;
  /** Each `else if` adds a level too. */
  depth: number;
  readonly faultsBefore: number;
}

interface Parsing {
  readonly body: Statement[];
  readonly definitions: TemplateDefinition[];
  readonly faults: TemplateFault[];
  readonly open: OpenBlock[];
}

/** Parses a Go template. It never throws, and goes on after a fault, so that sound definitions stay usable. */
export function parseTemplate(text: string): Template {
  const state: Parsing = { body: [], definitions: [], faults: [], open: [] };
  let previous: Action | undefined;
  for (const action of lexActions(text)) {
    addText(state, text, previous, action);
    previous = action;
    try {
      if (action.fault) throw new ActionFault(action.fault);
      if (!action.isComment) addAction(state, action);
    } catch (error) {
      if (!(error instanceof ActionFault)) throw error;
      state.faults.push({ start: action.start, end: action.end, message: error.message });
    }
  }
  addText(state, text, previous, undefined);
  abandonOpenBlocks(state);
  return { body: state.body, definitions: state.definitions, faults: state.faults };
}

function add(state: Parsing, statement: Statement): void {
  (state.open.at(-1)?.statements ?? state.body).push(statement);
}

function depthOf(state: Parsing): number {
  return state.open.at(-1)?.depth ?? 0;
}

function addText(state: Parsing, text: string, before: Action | undefined, after: Action | undefined): void {
  let [start, end] = [before?.end ?? 0, after?.start ?? text.length];
  while (before?.trimsAfter && start < end && isSpace(text[start])) start++;
  while (after?.trimsBefore && start < end && isSpace(text[end - 1])) end--;
  if (start < end) add(state, { kind: 'text', start, end });
}

function addAction(state: Parsing, action: Action): void {
  const { start, end, tokens } = action;
  const keyword = tokens[0]?.text;
  switch (keyword) {
    case 'if':
    case 'with':
    case 'range':
      return startBranch(state, openBlock(state, action, keyword), action, keyword, 1);
    case 'else':
      return startElse(state, action);
    case 'end':
      return endBlock(state, action);
    case 'define':
      abandonOpenBlocks(state);
      return startDefinition(state, action, keyword);
    case 'block':
    case 'template': {
      const pipeline = tokens.length > 2 ? singleVariable(parsePipeline(tokens, 2, depthOf(state))) : undefined;
      add(state, { kind: 'template', start, end, name: templateName(action), pipeline });
      return keyword === 'block' ? startDefinition(state, action, keyword) : undefined;
    }
    case 'break':
    case 'continue':
      if (!state.open.some(({ branch }) => branch?.kind === 'range')) {
        throw new ActionFault(`\`${keyword}\` stands outside a \`range\``);
      }
      return add(state, { kind: keyword, start, end });
    default:
      return add(state, {
        kind: 'action',
        start,
        end,
        pipeline: singleVariable(parsePipeline(tokens, 0, depthOf(state))),
      });
  }
}

function singleVariable(pipeline: Pipeline): Pipeline {
  if (pipeline.variables.length > 1) throw new ActionFault('only `range` can set two variables');
  return pipeline;
}

function templateName({ tokens: [, name] }: Action): string {
  if (name?.kind !== 'string') throw new ActionFault('the name of a template must be a quoted string');
  return unquote(name.text);
}

function openBlock(state: Parsing, { start, end }: Span, keyword: string, definition?: TemplateDefinition): OpenBlock {
  const depth = depthOf(state) + 1;
  checkNesting(depth);
  const statements = definition?.body ?? state.open.at(-1)?.statements ?? state.body;
  const block = { start, end, keyword, statements, definition, depth, faultsBefore: state.faults.length };
  state.open.push(block);
  return block;
}

function startDefinition(state: Parsing, action: Action, keyword: string): void {
  openBlock(state, action, keyword, { name: templateName(action), start: action.start, end: action.end, body: [] });
  if (keyword === 'define' && action.tokens.length > 2) throw new ActionFault('`define` takes only a name');
}

function startBranch(state: Parsing, block: OpenBlock, action: Action, kind: BranchNode['kind'], from: number): void {
  const pipeline = parsePipeline(action.tokens, from, block.depth);
  if (kind !== 'range') singleVariable(pipeline);
  block.branch = { kind, start: action.start, end: action.end, pipeline, body: [], otherwise: [] };
  add(state, block.branch);
  block.statements = block.branch.body;
}

function startElse(state: Parsing, action: Action): void {
  const block = state.open.at(-1);
  const branch = block?.branch;
  if (!block || !branch) throw new ActionFault('an `else` has no `if`, `with` or `range`');
  block.statements = branch.otherwise;
  block.branch = undefined;
  const chained = action.tokens[1]?.text;
  if (chained === undefined) return;
  if (chained !== branch.kind || chained === 'range')
    throw new ActionFault(`this \`else\` cannot follow \`${branch.kind}\``);
  block.depth++;
  startBranch(state, block, action, branch.kind, 2);
}

function endBlock(state: Parsing, action: Action): void {
  const block = state.open.pop();
  if (!block) throw new ActionFault('an `end` has no block to close');
  if (action.tokens.length > 1) throw new ActionFault('`end` takes no argument');
  if (block.definition && block.faultsBefore === state.faults.length) state.definitions.push(block.definition);
}

function abandonOpenBlocks(state: Parsing): void {
  const block = state.open.at(-1);
  if (block) state.faults.push({ start: block.start, end: block.end, message: `\`${block.keyword}\` has no \`end\`` });
  state.open.length = 0;
}
