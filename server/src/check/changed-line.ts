import { diffLines } from 'diff';
import { Ownership } from '../base/origin';
import type { SourceSpan } from '../base/span';
import { placeOf, textOf, type Context } from '../deployment/context';
import { listsOf } from '../deployment/rendering';
import type { TracedFinding } from './finding';
import type { FormerObject } from './former-output';

const DIFF_TIME_MS = 200;

/** A finding about a change sits on the entry that stays. Where that is a template's or a base's, the change is elsewhere. */
export function moveToChangedLine(context: Context, former: FormerObject, finding: TracedFinding): TracedFinding {
  const { evidence, list, key, at, related } = finding;
  const { files } = former;
  if (!files || !evidence || evidence.resource.source.originOf(evidence.node).ownership >= Ownership.chartDefaults)
    return finding;
  const { source } = former.resource;
  const entries = listsOf(former.rendering, former.resource).find(({ path }) => path === list)?.entries ?? [];
  const causes = entries
    .filter((entry) => entry.key === key)
    .flatMap(({ keyNode }) => {
      const origin = source.originOf(keyNode);
      return origin.ownership >= Ownership.chartDefaults
        ? origin
        : (source.causesOf?.(keyNode).map((note) => note.at) ?? []);
    });
  for (const cause of causes) {
    const old = textOf({ ...context, files }, cause.file);
    const line = context.files.kind(cause.file) && findChangedLine(old, textOf(context, cause.file), cause);
    if (line)
      return {
        ...finding,
        at: placeOf(context, line),
        related: [{ at, message: 'The entry that stays is here.' }, ...related],
      };
  }
  return finding;
}

/** What stands in place of an old span, or else the line above the gap. Undefined where its line is unchanged. */
function findChangedLine(old: string, now: string, { file, start }: SourceSpan): SourceSpan | undefined {
  const parts = diffLines(old, now, { timeout: DIFF_TIME_MS }) ?? [];
  let [inOld, inNew] = [0, 0];
  for (const [index, { value, added, removed }] of parts.entries()) {
    if (!added && start < (inOld += value.length)) {
      if (!removed) return undefined;
      const isReplaced = parts[index + 1]?.added === true;
      const inLine = isReplaced
        ? inNew + Math.max(0, now.slice(inNew).search(/\S/))
        : now.slice(0, inNew).trimEnd().length - 1;
      const lineStart = now.lastIndexOf('\n', inLine) + 1;
      const [, blanks = '', content = ''] = /^([ \t]*)([^\r\n]*)/.exec(now.slice(lineStart)) ?? [];
      return { file, start: lineStart + blanks.length, end: lineStart + blanks.length + content.length };
    }
    if (!removed) inNew += value.length;
  }
  return undefined;
}
