import type { Finding } from '../../check/finding';
import { printable } from '../../base/quote';
import type { Span } from '../../base/span';

/** A line that is safe to show, and the part of it to point at. */
export interface MaskedLine {
  readonly text: string;
  readonly mark: Span;
}

const MASK = '…';
/** How much of a line is read on each side of the mark. It also keeps many findings on one line linear. */
const REACH = 80;

/**
 * The line on which a span starts, with only its structure and what the finding's message names. Every other scalar
 * and comment is masked, since any of them may be an env or Secret value, or become one through a template.
 */
export function maskedLine(file: string, span: Span, finding: Pick<Finding, 'key' | 'message'>): MaskedLine {
  const behind = file.slice(Math.max(0, span.start - REACH), span.start);
  const before = /[^\r\n]*$/.exec(behind)?.[0] ?? '';
  const rest = /^[^\r\n]*/.exec(file.slice(span.start, span.start + REACH))?.[0] ?? '';
  const isNamed = (text: string): boolean => text === finding.key || finding.message.includes(`\`${text}\``);

  const lead = scanLead(before, isNamed);
  const { shown, length } = lead.scanner.scanMarked(rest, span.end - span.start);
  const tail = lead.scanner.scanToEnd(rest.slice(length));
  const isClipped = rest.length === REACH && !(shown + tail).endsWith(MASK);
  const [head, marked] = [visible(lead.text), visible(shown)];
  return {
    text: head + marked + visible(tail).trimEnd() + (isClipped ? ` ${MASK}` : ''),
    mark: { start: head.length, end: head.length + marked.length },
  };
}

/** A span starts at a token. A scan that does not arrive there began inside a string, and what it kept is dropped. */
function scanLead(before: string, isNamed: (text: string) => boolean): { text: string; scanner: Scanner } {
  const isWholeLine = before.length < REACH;
  const lastBrace = before.lastIndexOf('{');
  for (const start of [...(isWholeLine ? [0] : []), ...(lastBrace < 0 ? [] : [lastBrace])]) {
    const scanner = new Scanner(isNamed);
    const text = scanner.scanUpToToken(before.slice(start));
    if (text !== undefined) return { text: isWholeLine && start === 0 ? text : `${MASK} ${text}`, scanner };
  }
  return { text: `${MASK} `, scanner: new Scanner(isNamed) };
}

function visible(text: string): string {
  return printable(text.replaceAll('\t', ' '));
}

const SPACING = /^(\s+|[-:](?=\s|$))/;
const KEY = /^(?:"([\w./-]+)"\s*:|'([\w./-]+)'\s*:|([\w./][\w./-]*|<<)\s*:(?=\s|$))/;
const ACTION = /^\{\{(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^"`])*?\}\}/;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!'))/;
const ANCHOR = /^[&*][\w-]+(?=[\s,\]}]|$)/;
/** It stops at no quote or action: what follows one cannot be told from the inside of a string. */
const PLAIN_IN_FLOW = /^[^,[\]{}"'#]+?(?=\s*[,\]}])/;

/** Fields that hold no env or Secret value when they look like this. */
const HARMLESS = /^((container|host|node|target)Port: \w+|port: \d+|protocol: (TCP|UDP|SCTP)|enabled: (true|false))$/;

/** Reads a line of YAML, JSON or template from left to right. */
class Scanner {
  private flowDepth = 0;
  /** The field whose value comes next. */
  private field = '';

  constructor(private readonly isNamed: (text: string) => boolean) {}

  /** Undefined unless the text ends between two tokens. */
  scanUpToToken(text: string): string | undefined {
    const { shown, length } = this.scan(text);
    return length === text.length ? shown : undefined;
  }

  scanToEnd(text: string): string {
    const { shown, length } = this.scan(text);
    return length === text.length ? shown : shown + MASK;
  }

  /** The token that the finding is on. Its length is known, which tells where a plain scalar ends. */
  scanMarked(text: string, spanLength: number): Token {
    const written = text.slice(0, spanLength);
    const after = text.slice(spanLength);
    if (written !== '' && (this.isNamed(unquoted(written)) || this.isHarmless(written))) {
      if (/^\s*[,\]}]/.test(after)) this.flowDepth ||= 1;
      const key = /^\s*:/.exec(after);
      this.field = key ? unquoted(written) : '';
      return { shown: written, length: written.length };
    }
    return this.next(text) ?? { shown: text && MASK, length: text.length };
  }

  private scan(text: string): Token {
    let [shown, length] = ['', 0];
    for (let token; length < text.length && (token = this.next(text.slice(length))); length += token.length) {
      shown += token.shown;
    }
    return { shown, length };
  }

  private next(text: string): Token | undefined {
    const kept = (written: string, shown = written): Token => ({ shown, length: written.length });
    const spacing = SPACING.exec(text) ?? (this.flowDepth > 0 ? /^:/.exec(text) : null);
    if (spacing) return kept(spacing[0]);
    const isValue = this.field === 'value';
    const quoted = QUOTED.exec(text)?.[0];
    const key = this.field === '' ? KEY.exec(text) : null;
    if (key) {
      this.field = key[1] ?? key[2] ?? key[3] ?? '';
      return kept(key[0]);
    }
    const scalar = quoted ?? (this.flowDepth > 0 ? PLAIN_IN_FLOW.exec(text)?.[0] : undefined);
    // A password with no quotes can look like an anchor or an alias.
    const anchor = ANCHOR.exec(text)?.[0];
    if (anchor) return kept(anchor, this.field === '' || this.field === '<<' ? anchor : anchor.charAt(0) + MASK);
    if (scalar) {
      const isShown = this.isHarmless(scalar) || (this.field === 'name' && this.isNamed(unquoted(scalar)));
      this.field = '';
      const quote = quoted?.charAt(0) ?? '';
      return kept(scalar, isShown ? scalar : quote + MASK + quote);
    }
    if (isValue) return undefined;
    const action = ACTION.exec(text)?.[0];
    if (action) return kept(action, action.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`|\/\*.*\*\/|(?<![\w.$])\d[\w.]*/g, MASK));
    if (text.startsWith('{{')) return undefined;
    if (/^[[{]/.test(text)) this.flowDepth++;
    else if (this.flowDepth === 0 || !/^[,\]}]/.test(text)) return undefined;
    else if (text[0] !== ',') this.flowDepth = Math.max(1, this.flowDepth - 1);
    this.field = '';
    return kept(text.charAt(0));
  }

  private isHarmless(scalar: string): boolean {
    return HARMLESS.test(`${this.field}: ${unquoted(scalar)}`);
  }
}

interface Token {
  readonly shown: string;
  /** Of the text that it stands for. */
  readonly length: number;
}

function unquoted(scalar: string): string {
  return scalar.replace(/^(["'])(.*)\1$/, '$2');
}
