import type { Resource } from '../../kube/resource';
import type { Occurrence } from '../../references/occurrence';
import { chartDocumentOf } from '../../deployment/rendering';
import { writtenChildren, type YamlNode } from '../../syntax/yaml/tree';
import type { SourceSpan } from '../../base/span';
import { writtenOrigin, type TextOf } from './places';

/** A string that contains a name, whatever it means there. */
export interface Mention {
  readonly scalar: YamlNode;
  /** Where its text is written. */
  readonly origin: SourceSpan;
  /** Where it is put to use: the alias, or the template action. */
  readonly usedAt: SourceSpan;
}

/** The mentions that can share their text with some occurrences: in their documents by alias, in any render by value. */
export function mentionsOf(
  textOf: TextOf,
  name: string,
  occurrences: readonly Occurrence[],
  groups: readonly (readonly Resource[])[],
): Mention[] {
  const own = occurrences.map(({ resource }) => resource.source);
  const rendered = own.some(chartDocumentOf)
    ? groups
        .flat()
        .map(({ source }) => source)
        .filter(chartDocumentOf)
    : [];
  const scalarsIn = (node: YamlNode): YamlNode[] => {
    if (node.kind !== 'scalar') return writtenChildren(node).flatMap(scalarsIn);
    return typeof node.value === 'string' && node.value.includes(name) ? [node] : [];
  };
  return [...new Set([...own, ...rendered])].flatMap((source) =>
    (source.document.root ? scalarsIn(source.document.root) : []).map((scalar) => {
      const use = source.originOf(scalar);
      return { scalar, origin: writtenOrigin(textOf, source, scalar), usedAt: use.via ?? use };
    }),
  );
}

/** A field that the edits would change in passing, such as a label or the name of a claim. */
export function bystanderOf(
  mentions: readonly Mention[],
  edits: readonly SourceSpan[],
  namesakes: readonly Occurrence[],
): SourceSpan | undefined {
  const named = new Set<YamlNode>(namesakes.map(({ scalar }) => scalar));
  return mentions.find(({ scalar, origin }) => !named.has(scalar) && edits.some((edit) => overlap(edit, origin)))
    ?.usedAt;
}

/** What reads like a use of the name in a chart's file, and is in none of the rendered spans. */
export function unrenderedMentions(
  name: string,
  file: string,
  text: string,
  rendered: readonly SourceSpan[],
): SourceSpan[] {
  return [
    ...text.matchAll(/^[ \t-]*\w*(?:[nN]ame|[pP]ort): +["']?([\w.-]+)["']?[ \t]*(?:#.*)?$|^[^#\n]*?\$\(([\w.-]+)\)/gm),
  ]
    .filter((match) => (match[1] ?? match[2]) === name)
    .map((match) => ({ file, start: match.index, end: match.index + match[0].length }))
    .filter((mention) => !rendered.some((span) => overlap(span, mention)));
}

/** `$NAME` and `${NAME}`. Only a shell knows whether those mean the container's variable. */
export function shellMentions(name: string, file: string, text: string): SourceSpan[] {
  return spansOf(text.matchAll(/\$\{?(\w+)/g), name, file);
}

export function wordMentions(name: string, file: string, text: string, edits: readonly SourceSpan[]): SourceSpan[] {
  const words = spansOf(text.matchAll(/([\w.-]+)(?![\w.:-])/g), name, file);
  return words.filter((word) => !edits.some((edit) => overlap(edit, word)));
}

function spansOf(matches: Iterable<RegExpExecArray>, name: string, file: string): SourceSpan[] {
  return [...matches].flatMap(({ 0: whole, 1: word, index }) =>
    word === name ? { file, start: index, end: index + whole.length } : [],
  );
}

function overlap(a: SourceSpan, b: SourceSpan): boolean {
  return a.file === b.file && a.start < b.end && b.start < a.end;
}
