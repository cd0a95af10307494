const LONGEST_NAME = 120;

/** Shows control and direction characters as escapes, so that a user's text cannot steer a terminal or hide itself. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A name from a user's file, for a message. */
export function quoted(name: string | number): string {
  // A URL may hold a password.
  const text = String(name).replace(/:\/\/[^/\s]*@/, '://…@');
  return asCode(text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME)}…` : text || '""');
}

/** Messages mark code with backticks, so none may remain inside. */
export function asCode(text: string): string {
  return `\`${printable(text).replaceAll('`', '\\u0060')}\``;
}

/** One argument of a suggested command, which a POSIX shell takes as plain text. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${printable(word).replaceAll("'", `'\\''`)}'`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  // The first `toLocaleString` takes 20 ms.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? noun : plural}`;
}

/** `a, b and c`. */
export function listed(parts: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return parts.length < 2 ? parts.join() : `${parts.slice(0, -1).join(', ')} ${conjunction} ${parts.at(-1)}`;
}

/** The first parts, with `2 more` in place of the rest. */
export function firstFew(parts: readonly string[], most: number): readonly string[] {
  return parts.length > most ? [...parts.slice(0, most), `${parts.length - most} more`] : parts;
}
