/** One document's text, and the offset in the stream at which it starts. */
export interface DocumentText {
  readonly text: string;
  readonly start: number;
}

/** A marker stays with its document only where content follows on its line, as in `--- {kind: Pod}`. */
const MARKER = /^\uFEFF?(?:---|\.\.\.(?:\r?\n%.*)*)(?:([ \t\xA0]*(?:#[^\r\n]*)?(?:\r\n?|\n|$))|(?=[ \t]))/gm;

/** Cuts a stream into documents before parsing, so that one which is broken cannot swallow the next. */
export function splitDocuments(stream: string): DocumentText[] {
  if (/^\s*\{\s*"/.test(stream) && !/^---/m.test(stream)) return splitJsonValues(stream);
  const documents: DocumentText[] = [];
  let start = 0;
  for (const marker of stream.matchAll(MARKER)) {
    if (marker.index > start) documents.push({ text: stream.slice(start, marker.index), start });
    const hasOwnLine = marker[1] !== undefined;
    start = hasOwnLine ? marker.index + marker[0].length : marker.index;
  }
  if (start < stream.length) documents.push({ text: stream.slice(start), start });
  return documents;
}

/** kubectl takes JSON objects one after another, as `jq` prints them. */
function splitJsonValues(stream: string): DocumentText[] {
  const documents: DocumentText[] = [];
  let start = 0;
  let depth = 0;
  let isInString = false;
  let isInComment = false;
  let hasClosed = false;
  for (const { 0: token, index } of stream.matchAll(/\\.|["\n#{}]/g)) {
    if (token === '\n') isInString = isInComment = false;
    else if (isInComment) continue;
    else if (token === '"') isInString = !isInString;
    else if (isInString) continue;
    else if (token === '#') isInComment = true;
    else if (token === '}') hasClosed = --depth === 0;
    else if (token === '{' && depth++ === 0 && hasClosed) {
      documents.push({ text: stream.slice(start, index), start });
      start = index;
    }
  }
  return [...documents, { text: stream.slice(start), start }];
}
