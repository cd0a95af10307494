import { Composer, Lexer, Parser, type CST, type YAMLError } from 'yaml';
import { LIMITS } from '../../text/limits';
import { convertTree, LimitExceeded, TOO_DEEP } from './convert';
import { faultOf, type YamlFault } from './faults';
import type { YamlNode } from './tree';

export interface YamlDocument {
  readonly text: string;
  /** Undefined where the document is empty, or past a limit. A document with faults has what could be read. */
  readonly root: YamlNode | undefined;
  /** What kubectl would refuse, in the order of the text. */
  readonly faults: readonly YamlFault[];
}

/** Parses one document, as `splitDocuments` cuts them. It never throws. */
export function parseDocument(text: string): YamlDocument {
  try {
    // Scalars, repeated keys and `<<` are resolved by `convertTree`, as kubectl resolves them.
    const options = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, keepSourceTokens: true };
    const [document] = new Composer(options).compose(shallowTokens(text), true, text.length);
    const errors: readonly YAMLError[] = document?.errors ?? [];
    const faults = errors.flatMap((error) => faultOf(text, error) ?? []);
    const root = document?.contents ? convertTree(text, document.contents, faults) : undefined;
    const isEmpty = root?.kind === 'scalar' && root.start === root.end;
    return { text, root: isEmpty ? undefined : root, faults: faults.sort((a, b) => a.start - b.start) };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    const { offset, message } = error;
    return { text, root: undefined, faults: [{ start: offset, end: offset, message, isLimit: true }] };
  }
}

/** The composer recurses and can overflow the stack, so depth is checked while the tokens are still being read. */
function* shallowTokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document and the scalar being read.
    if (parser.stack.length > LIMITS.nestingLevels + 2) throw new LimitExceeded(TOO_DEEP, parser.offset);
  }
  yield* parser.end();
}
