import type { Origin } from '../../base/origin';
import type { Problem } from '../../base/problem';
import { applyEdits, type Note, type Span } from '../../base/span';
import { spellString } from '../../helm/go/yaml-strings';
import type { TracedDocument } from '../../kube/resource';
import type { DocumentCache } from '../../syntax/yaml/documents';
import { parseDocument } from '../../syntax/yaml/parse';
import { resolvePlain } from '../../syntax/yaml/scalars';
import { fieldOf, toData, writtenChildren, type Data, type Scalar, type YamlNode } from '../../syntax/yaml/tree';
import { BadSubstitution, envsubst, type LookUp } from './envsubst';

export interface Variables {
  readonly lookUp: LookUp;
  /** Where a variable is set. */
  noteOn(name: string): Note | undefined;
}

interface Replacement {
  readonly data: Data;
  readonly unknowns: readonly string[];
  readonly notes: readonly Note[];
}

const UNFOLDED = { indent: 2, column: 0, width: Infinity };

/** A document with its variables replaced, each node traced to where it is written. A faulty string stays as it is. */
export function substituteDocument(
  documents: DocumentCache,
  source: TracedDocument,
  variables: Variables,
): { source: TracedDocument; problems: Problem[] } {
  const { root, text } = source.document;
  const replacements = new Map<YamlNode, Replacement>();
  const problems: Problem[] = [];
  for (const scalar of root ? listStringsWithVariables(root) : []) {
    try {
      replacements.set(scalar, substituteScalar(scalar, variables));
    } catch (error) {
      if (!(error instanceof BadSubstitution)) throw error;
      const reason = `Flux cannot substitute the variables here: ${error.message}. Correct it, or write \`$\${\` to keep the text.`;
      problems.push({ at: source.originOf(scalar), kind: 'broken', reason });
    }
  }
  if (!root || replacements.size === 0) return { source, problems };

  const edits = [...replacements].flatMap(([scalar, { data }]) => listEdits(text, scalar, data));
  const document = documents.parse(applyEdits(text, edits));
  const written = new Map<YamlNode, YamlNode>();
  const pairOff = (node: YamlNode, before: YamlNode): void => {
    written.set(node, before);
    // A variable can turn a string into a list, all of whose nodes come from that string.
    const others = writtenChildren(before);
    writtenChildren(node).forEach((child, index) => pairOff(child, others[index] ?? before));
  };
  if (document.root) pairOff(document.root, root);
  const before = (node: YamlNode): YamlNode => written.get(node) ?? node;
  const replacementOf = (node: YamlNode): Replacement | undefined =>
    replacements.get(before(node).aliasOf ?? before(node));
  const substituted: TracedDocument = {
    document,
    template: source.template,
    divergences: source.divergences,
    unknowns: [...new Set([...replacements.values()].flatMap(({ unknowns }) => unknowns))],
    originOf: (node) =>
      replacementOf(node) ? asSubstituted(source.originOf(before(node))) : source.originOf(before(node)),
    causesOf: (node) => replacementOf(node)?.notes ?? source.causesOf?.(before(node)) ?? [],
    inputOf: (node) => (replacementOf(node) ? undefined : { source, node: before(node) }),
  };
  return { source: substituted, problems };
}

function listStringsWithVariables(node: YamlNode): Scalar[] {
  if (node.kind !== 'scalar') return writtenChildren(node).flatMap(listStringsWithVariables);
  return !node.aliasOf && typeof node.value === 'string' && /\$[${]/.test(node.value) ? [node] : [];
}

/** Flux works on an object as it prints it, with quotes only where the string needs them. So `"${N}"` can be a number. */
function substituteScalar({ value }: Scalar, { lookUp, noteOn }: Variables): Replacement {
  const notes: Note[] = [];
  const { text, unknowns } = envsubst(spellString(String(value), UNFOLDED), (name, hasDefault) => {
    const note = noteOn(name);
    if (note) notes.push(note);
    return lookUp(name, hasDefault);
  });
  const { root, faults } = parseDocument(`value: ${text}\n`);
  if (faults.length > 0) throw new BadSubstitution('the result is not valid YAML');
  return { data: toData(fieldOf(root, 'value')!), unknowns, notes };
}

function listEdits(text: string, { start, end, properties }: YamlNode, data: Data): (Span & { text: string })[] {
  // In JSON no space need follow a key's colon, and then the key must stay in quotes.
  if (text[end] === ':') return [{ start, end, text: JSON.stringify(String(data)) }];
  const isBare = typeof data === 'string' && /^\w[\w./-]*$/.test(data) && resolvePlain(data) === data;
  const lineBreak = /\r?\n\s*$/.exec(text.slice(start, end))?.[0] ?? '';
  // A tag is lost before Flux substitutes.
  const untagged = properties && {
    ...properties,
    text: text.slice(properties.start, properties.end).replace(/!\S*/, ''),
  };
  return [...(untagged ? [untagged] : []), { start, end, text: (isBare ? data : JSON.stringify(data)) + lineBreak }];
}

function asSubstituted(origin: Origin): Origin {
  return origin.precision === 'exact' ? { ...origin, precision: 'approximate', isSubstituted: true } : origin;
}
