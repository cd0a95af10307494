import type { Span } from '../../base/span';

/** A Go template. The span of every statement but text is its opening action, braces included. */
export type Statement = TextNode | ActionNode | BranchNode | TemplateCallNode | JumpNode;

/** Its span leaves out the white space that a neighbouring `{{-` or `-}}` trims. */
interface TextNode extends Span {
  readonly kind: 'text';
}

interface ActionNode extends Span {
  readonly kind: 'action';
  readonly pipeline: Pipeline;
}

export interface BranchNode extends Span {
  readonly kind: 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: Statement[];
  /** `else if` and `else with` are one more branch in here. */
  readonly otherwise: Statement[];
}

interface TemplateCallNode extends Span {
  readonly kind: 'template';
  readonly name: string;
  readonly pipeline: Pipeline | undefined;
}

interface JumpNode extends Span {
  readonly kind: 'break' | 'continue';
}

export interface Pipeline {
  /** The names left of `:=` or `=`, with their `$`. */
  readonly variables: readonly string[];
  readonly isAssignment: boolean;
  readonly commands: readonly PipelineCommand[];
}

export type PipelineCommand = readonly [Operand, ...Operand[]];

export type Operand = Constant | FieldReference | FunctionName;

export interface Constant extends Span {
  readonly kind: 'constant';
  readonly value: string | number | boolean | null;
  readonly isFloat: boolean;
}

/** `.`, `$name` or a pipeline in parentheses, and the fields that follow it. */
export interface FieldReference extends Span {
  readonly kind: 'reference';
  readonly root: string | Pipeline;
  readonly fields: readonly string[];
}

export interface FunctionName extends Span {
  readonly kind: 'function';
  readonly name: string;
}

export interface TemplateDefinition extends Span {
  readonly name: string;
  readonly body: Statement[];
}

export interface TemplateFault extends Span {
  /** A clause in lower case. */
  readonly message: string;
  /** The same without the word that it quotes, for a template that comes from a value and so may be a secret. */
  readonly discreet?: string;
}

export interface Template {
  readonly body: readonly Statement[];
  /** Only those that are free of faults. */
  readonly definitions: readonly TemplateDefinition[];
  readonly faults: readonly TemplateFault[];
}
