import type { Matcher, RE2JS } from 're2js';
import { spend } from '../go/budget';
import { Failure } from '../go/failure';
import { goRegexp, quoteMeta } from '../go/regexp';
import { List, NIL_LIST, STRING_LIST, type Text, type Value } from '../go/value';
import { sliceOf, TextBuilder } from '../trace/source';
import { fixed, integer, string, text, withMustTwins, type FunctionTable } from './signature';

export const regexpFunctions: FunctionTable = {
  regexQuoteMeta: fixed([string], quoteMeta),
  ...withMustTwins({
    regexMatch: fixed([regexp, string], isMatch),
    regexFind: fixed([regexp, text], (pattern, subject) => findAll(pattern, subject, 1)[0] ?? ''),
    regexFindAll: fixed([regexp, text, integer], (pattern, subject, count) => {
      const found = findAll(pattern, subject, count);
      return new List(found, found.length > 0 ? STRING_LIST : NIL_LIST);
    }),
    regexReplaceAll: fixed([regexp, text, text], (pattern, subject, template) =>
      replaceAll(pattern, subject, (match) => expand(pattern, match, template, subject)),
    ),
    regexReplaceAllLiteral: fixed([regexp, text, text], (pattern, subject, literal) =>
      replaceAll(pattern, subject, () => literal),
    ),
    regexSplit: fixed([regexp, text, integer], split),
  }),
  regexMatch: fixed([string, string], (pattern, subject) => {
    try {
      return isMatch(goRegexp(pattern), subject);
    } catch (error) {
      if (error instanceof Failure && error.kind === 'error') return false;
      throw error;
    }
  }),
};

function regexp(value: Value): RE2JS {
  return goRegexp(string(value));
}

function spendOnScan(pattern: RE2JS, length: number): void {
  spend((length * Math.max(16, pattern.programSize())) / 256);
}

function isMatch(pattern: RE2JS, subject: string): boolean {
  spendOnScan(pattern, subject.length);
  return pattern.test(subject);
}

/** Go skips an empty match right after another match. */
function* matches(pattern: RE2JS, subject: string, count = -1): Generator<Matcher> {
  spendOnScan(pattern, subject.length);
  const matcher = pattern.matcher(subject);
  for (let previousEnd = -1, left = count; left !== 0 && matcher.find(); previousEnd = matcher.end()) {
    spend(4);
    if (matcher.end() === previousEnd) continue;
    left--;
    yield matcher;
  }
}

function findAll(pattern: RE2JS, subject: Text, count: number): Text[] {
  return Array.from(matches(pattern, subject.value, count), (match) => sliceOf(subject, match.start(), match.end()));
}

function replaceAll(pattern: RE2JS, subject: Text, replacementOf: (match: Matcher) => Text): Text {
  const result = new TextBuilder();
  let copied = 0;
  for (const match of matches(pattern, subject.value)) {
    result.addSlice(subject, copied, match.start());
    result.add(replacementOf(match));
    copied = match.end();
  }
  result.addSlice(subject, copied, subject.value.length);
  return result.value === subject.value ? subject : result.build();
}

function expand(pattern: RE2JS, match: Matcher, template: Text, subject: Text): Text {
  const result = new TextBuilder();
  let copied = 0;
  for (const reference of template.value.matchAll(/\$(?:\$|\{(\w+)\}|(\w+))/g)) {
    result.addSlice(template, copied, reference.index);
    copied = reference.index + reference[0].length;
    const name = reference[1] ?? reference[2];
    const group = name && (/^\d+$/.test(name) ? Number(name) : pattern.namedGroups()[name]);
    if (name === undefined) result.addPlain('$');
    else if (typeof group === 'number' && group <= match.groupCount() && match.start(group) >= 0) {
      result.addSlice(subject, match.start(group), match.end(group));
    }
  }
  result.addSlice(template, copied, template.value.length);
  return result.build();
}

/** At most `count` pieces, unless that is negative. An empty match at either end of the text separates nothing. */
function split(pattern: RE2JS, subject: Text, count: number): List {
  const { length } = subject.value;
  if (count === 0) return new List([], NIL_LIST);
  if (length === 0 && pattern.pattern() === '') return new List([], STRING_LIST);
  const separators = Array.from(matches(pattern, subject.value), (match) => ({
    start: match.start(),
    end: match.end(),
  }))
    .filter(({ start, end }) => end > 0 && start < length)
    .slice(0, count < 0 ? undefined : count - 1);
  const starts = [0, ...separators.map(({ end }) => end)];
  return new List(
    starts.map((start, index) => sliceOf(subject, start, separators[index]?.start ?? length)),
    STRING_LIST,
  );
}
