import { Lexer } from 'yaml';

type LexerStep<Result = string> = Generator<string, Result>;

/** The members of the library's lexer that are overridden or used below. Its own types mark them private. */
// eslint-disable-next-line @typescript-eslint/no-unused-vars -- only a class can declare protected members
declare class OpenLexer {
  lex(text: string): Generator<string, void>;
  /** The least indentation with which the next line continues the current value. */
  protected indentNext: number;
  protected flowLevel: number;
  protected charAt(ahead: number): string | undefined;
  protected parseLineStart(): LexerStep;
  protected parseFlowCollection(): LexerStep;
  protected parseQuotedScalar(): LexerStep;
  protected pushIndicators(): LexerStep<number>;
  protected pushUntil(isEnd: (character: string) => boolean): LexerStep<number>;
  protected pushCount(count: number): LexerStep<number>;
}

/**
 * The library's lexer, changed where kubectl accepts what YAML 1.2 does not. A line that is indented too little still
 * ends a bracket or a quote, so that one which is half typed does not swallow the lines below.
 */
export class RecoveringLexer extends (Lexer as unknown as typeof OpenLexer) {
  /** A comment, or a `|` on a line of its own, says nothing about the indentation of the value. */
  protected override parseLineStart(): LexerStep {
    let ahead = 0;
    while (this.charAt(ahead) === ' ') ahead++;
    const first = this.charAt(ahead);
    const isNeutral = first === '#' || first === '|' || first === '>';
    return isNeutral ? this.withoutIndentation(super.parseLineStart()) : super.parseLineStart();
  }

  /** The last item of `[cat, -]` is a string. */
  protected override pushIndicators(): LexerStep<number> {
    const isLoneDash = this.flowLevel > 0 && this.charAt(0) === '-' && /[,\]}]/.test(this.charAt(1) ?? '');
    return isLoneDash ? this.pushCount(0) : super.pushIndicators();
  }

  /** An alias ends at a colon, as in `*key: value`. */
  protected override pushUntil(isEnd: (character: string) => boolean): LexerStep<number> {
    return super.pushUntil(this.charAt(0) === '*' ? (character) => character === ':' || isEnd(character) : isEnd);
  }

  protected *withoutIndentation(step: LexerStep): LexerStep {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* step;
    this.indentNext = indentNext;
    return next;
  }
}

/** Inside brackets and quotes, kubectl ignores indentation. */
export class KubectlLexer extends RecoveringLexer {
  protected override parseFlowCollection(): LexerStep {
    return this.withoutIndentation(super.parseFlowCollection());
  }

  protected override parseQuotedScalar(): LexerStep {
    return this.withoutIndentation(super.parseQuotedScalar());
  }
}
