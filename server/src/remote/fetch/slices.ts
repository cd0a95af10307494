import { DOWNLOAD_LIMITS } from '../../base/limits';
import { counted } from '../../base/quote';
import { FetchFailure } from './failure';

// These cut a large index into its parts without parsing them. They throw `FetchFailure` past the limit.

/** The text of each field of a block mapping, with its key. */
export function splitMapping(text: string): Map<string, string> {
  // A list may be indented as far as its key.
  const fields = splitBlock(text, String.raw`(?!-\s)`);
  return new Map(fields.map((field) => [/^ *["']?([^\s"':]*)/.exec(field)?.[1] ?? '', field]));
}

/** The text of each item of a block list, with its dash. */
export function splitList(text: string): string[] {
  return splitBlock(text, '');
}

/** Cuts before each line that is indented as the first one is, and that meets `condition`. */
function splitBlock(text: string, condition: string): string[] {
  const indentation = /^( *)[^\s#%]/m.exec(text)?.[1]?.length ?? 0;
  const lines = new RegExp(String.raw`(?:^|\n)(?= {${indentation}}${condition}[^\s#])`, 'g');
  const starts: number[] = [];
  for (const match of text.matchAll(lines)) requireFew(starts.push(match.index + match[0].length));
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}

/** The lines below a key; undefined if the value is not written in block style. */
export function blockValue(field = ''): string | undefined {
  const key = /^[^\n:]*:[ \t]*(&\S+[ \t]*)?(#.*)?\r?\n(?!\s*[[{])/.exec(field);
  return key ? field.slice(key[0].length) : undefined;
}

/** The text of each member of a JSON object, or of each item of an array; none if it does not end. */
export function splitJson(text: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = findClosingQuote(text, at);
    else if (character === '{' || character === '[') start = ++depth === 1 ? at + 1 : start;
    else if (character === '}' || character === ']') {
      if (--depth === 0) return [...parts, text.slice(start, at)].filter((part) => /\S/.test(part));
    } else if (character === ',' && depth === 1) {
      requireFew(parts.push(text.slice(start, at)));
      start = at + 1;
    }
  }
  return [];
}

/** The text of each value of a JSON object. */
export function splitJsonObject(text: string): Map<string, string> {
  const members = splitJson(text).map((member) => [member, /^\s*"([^"]*)"\s*:/.exec(member)] as const);
  return new Map(members.flatMap(([member, key]) => (key ? [[key[1] ?? '', member.slice(key[0].length)]] : [])));
}

function findClosingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function requireFew(count: number): void {
  if (count <= DOWNLOAD_LIMITS.indexEntries) return;
  throw new FetchFailure(
    `The index has more than the limit of ${counted(DOWNLOAD_LIMITS.indexEntries, 'entry', 'entries')}.`,
  );
}
