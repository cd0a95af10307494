import type { Scalar as YamlScalar } from '../../syntax/yaml/tree';
import type { Origin } from '../../base/origin';
import type { Span } from '../../base/span';
import { checkTextLength, spend } from '../go/budget';
import { Text, type Value } from '../go/value';

/**
 * How a value came about. A render only links these together, which is cheap; `pieces.ts` follows the links for the
 * few values whose origin is asked for.
 */
export type ValueSource =
  /** The whole text of a file. */
  | { readonly kind: 'file'; readonly file: string; readonly ownership: number; readonly isTemplate: boolean }
  /** A value from outside the chart's files. `--set` on the command line has no origin. */
  | { readonly kind: 'supplied'; origin(): Origin | undefined; originInside?(span: Span): Origin | undefined }
  | ParsedSource
  | { readonly kind: 'joined'; readonly parts: readonly Part[] }
  | IndentedSource
  | { readonly kind: 'computed'; readonly inputs: readonly Value[] };

/** A YAML scalar or a template's constant, written at this span of `base`. */
export interface ParsedSource extends Span {
  readonly kind: 'parsed';
  readonly base: Text;
  readonly style: YamlScalar['style'];
}

/** `base` with `width` spaces before each line, after `lead` other characters. */
export interface IndentedSource {
  readonly kind: 'indented';
  readonly base: Text;
  readonly width: number;
  readonly lead: number;
}

/** A span of a template, which is a file or a string that `tpl` was given. */
export interface TemplateSite {
  readonly template: Text;
  readonly span: Span;
}

/** A value that the condition of an `if`, `with` or `range` looked at. */
export interface Read extends TemplateSite {
  readonly value: Value;
}

export interface Guard {
  readonly reads: readonly Read[];
  readonly outer: Guard | undefined;
}

/** `length` characters of a joined text, from `at` on, which are those of `text` from `from` on. */
export interface Part {
  readonly at: number;
  readonly length: number;
  readonly text: Text;
  readonly from: number;
  /** The action that printed it. */
  readonly action: TemplateSite | undefined;
  readonly guard: Guard | undefined;
}

export class TextBuilder {
  value = '';
  private readonly parts: Part[] = [];

  /** Adds characters that come from nowhere, such as punctuation. */
  addPlain(characters: string): void {
    this.value += characters;
  }

  add(text: Text, action?: TemplateSite, guard?: Guard): void {
    this.addPart(text.value, text, 0, action, guard);
  }

  addSlice(text: Text, start: number, end: number, guard?: Guard): void {
    this.addPart(text.value.slice(start, end), text, start, undefined, guard);
  }

  build(): Text {
    return new Text(this.value, { kind: 'joined', parts: this.parts });
  }

  private addPart(characters: string, text: Text, from: number, action?: TemplateSite, guard?: Guard): void {
    if (characters === '') return;
    spend(1);
    checkTextLength(this.value.length + characters.length);
    this.parts.push({ at: this.value.length, length: characters.length, text, from, action, guard });
    this.value += characters;
  }
}

/** A text that spells `input`, or was computed from it. */
export function computedFrom(input: Value, value: string): Text {
  return input instanceof Text && input.value === value && input.constructor === Text
    ? input
    : new Text(value, { kind: 'computed', inputs: [input] });
}

export function sliceOf(text: Text, start: number, end: number): Text {
  if (start === 0 && end === text.value.length) return text;
  const builder = new TextBuilder();
  builder.addSlice(text, start, end);
  return builder.build();
}

export function joinTexts(texts: readonly Text[], separator = ''): Text {
  const builder = new TextBuilder();
  for (const [index, text] of texts.entries()) {
    if (index > 0) builder.addPlain(separator);
    builder.add(text);
  }
  return builder.build();
}
