import { Composer } from 'yaml';
import { convertTree } from './convert';
import { findControlCharacter, toYamlFault, LimitExceeded, findBinaryContent, type YamlFault } from './faults';
import { KubectlLexer, RecoveringLexer } from './lexer';
import { readSimpleYaml } from './simple';
import { readTokens, type YamlTokens } from './tokens';
import type { YamlNode } from './tree';

export interface YamlDocument {
  readonly text: string;
  /** Undefined where the document is empty, or past a limit. A document with faults has what could be read. */
  readonly root: YamlNode | undefined;
  /** What kubectl would refuse, in the order of the text: the first hundred. */
  readonly faults: readonly YamlFault[];
  /** A measure of the memory that it takes, if it was parsed from text. */
  readonly tokenCount?: number;
  /** Set where a bracket or a quote is not closed. */
  readonly isCutShort?: true;
}

type ParsedTree = Omit<YamlDocument, 'text'>;

/** What the library would count for a key or a value, with the signs and spaces around it. */
export const TOKENS_A_NODE = 3;

/** Parses one document, as `splitDocuments` cuts them. It never throws. */
export function parseDocument(text: string): YamlDocument {
  const simple = readSimpleYaml(text);
  if (!simple) return parseWithLibrary(text);
  return { text, root: simple.root, faults: [], tokenCount: simple.nodeCount * TOKENS_A_NODE };
}

/** Gives the same as `parseDocument`, without the shortcut. */
export function parseWithLibrary(text: string): YamlDocument {
  const notText = findBinaryContent(text);
  if (notText) return { text, root: undefined, faults: [notText] };
  const { root, faults, ...rest } = read(text);
  // kubectl reads JSON with a JSON parser, which allows more tabs, escapes and control characters.
  const isSoundJson = root !== undefined && faults.length > 0 && isJsonObject(text);
  return { text, root, faults: isSoundJson ? [] : faults, ...rest };
}

function read(written: string): ParsedTree {
  // The library does not take a lone CR for a line break.
  const text = written.replace(/\r(?!\n)/g, '\n');
  let recovered: ParsedTree | undefined;
  try {
    const tokens = readTokens(text, new RecoveringLexer());
    recovered = compose(text, tokens);
    if (!tokens.isCutShort) return recovered;
    const asKubectl = compose(text, readTokens(text, new KubectlLexer()));
    return asKubectl.faults.length === 0 ? asKubectl : { ...recovered, isCutShort: true };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    const { offset, message } = error;
    return recovered ?? { root: undefined, faults: [{ start: offset, end: offset, message, isLimit: true }] };
  }
}

export const MOST_FAULTS = 100;

// Scalars, repeated keys and `<<` are resolved by `convertTree`, as kubectl resolves them.
const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, keepSourceTokens: true };

function compose(text: string, { tokens, faults: amongTokens, tokenCount }: YamlTokens): ParsedTree {
  // The library makes an `Error` of each fault, and most of its time on broken text would go into their stack traces.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const [document] = new Composer(OPTIONS).compose(tokens, true, text.length);
  Error.stackTraceLimit = stackTraceLimit;
  const fromLibrary = (document?.errors ?? []).map((error) => toYamlFault(text, error));
  const faults = [findControlCharacter(text), ...amongTokens, ...fromLibrary].filter((fault) => fault !== undefined);
  const root = document?.contents ? convertTree(text, document.contents, faults) : undefined;
  const isEmpty = root?.kind === 'scalar' && root.start === root.end;
  return {
    root: isEmpty ? undefined : root,
    faults: faults.sort((a, b) => a.start - b.start).slice(0, MOST_FAULTS),
    tokenCount,
  };
}

export function isJsonObject(text: string): boolean {
  try {
    return text.trimStart().startsWith('{') && JSON.parse(text) !== null;
  } catch {
    return false;
  }
}
