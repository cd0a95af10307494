import type { Problem } from '../base/problem';
import type { Resource } from '../kube/resource';
import { pairOf, type Pair, type YamlNode } from '../syntax/yaml/tree';
import type { Declaration, DeclaredValues } from './deployment';
import { objectsIn, type Rendering } from './rendering';

/** What SOPS leaves in the place of a value. It differs for each, so it serves as a stand-in. */
const ENCRYPTED = /ENC\[AES256_GCM,[^\]\s]*\]/g;

/** The stand-ins that a substitution or an encryption has left in an object. */
export function unknownsIn({ source }: Resource): string[] {
  return [...(source.unknowns ?? []), ...(source.document.text.match(ENCRYPTED) ?? [])];
}

/** Secrets and ConfigMaps have no lists, and what uses one says that itself. */
export function findEncryptedObjects(renderings: readonly Rendering[]): Problem[] {
  const reason = 'This object is encrypted with SOPS, so what depends on its encrypted fields was not checked.';
  return objectsIn(renderings).flatMap(({ kind, root, source }): Problem | [] => {
    const sops = kind === 'Secret' || kind === 'ConfigMap' ? undefined : pairOf(root, 'sops');
    if (!pairOf(sops?.value, 'mac')) return [];
    return { at: source.originOf(sops!.key), kind: 'out-of-reach', need: 'values', reason };
  });
}

/** A declaration with those of some stand-ins that it holds, and with the problem that they make. */
export function withUnknowns(declaration: Declaration, candidates: readonly string[]): Declaration {
  const { name, localId, source, transforms, unknowns = [], declaredAt, problems } = declaration;
  const others = candidates.filter((each) => !unknowns.includes(each));
  if (others.length === 0) return declaration;
  // A variable matters only once it is used, which the substitution reports.
  const used = [name, localId, source, transforms.filter(({ kind }) => kind !== 'substitution')];
  const text = JSON.stringify(used, (field, value: unknown) =>
    ['pairs', 'aliasOf', 'origins'].includes(field) ? undefined : value,
  );
  const held = [...new Set(others)].filter((each) =>
    [each, escapeForSet(each)].some((spelling) => text.includes(JSON.stringify(spelling).slice(1, -1))),
  );
  if (held.length === 0) return declaration;
  const reason =
    'This holds a value that is encrypted or not in the repository, so what depends on it was not checked. ' +
    "If no list's key does, silence this line.";
  const problem: Problem = { at: declaredAt, kind: 'out-of-reach', need: 'substitution', reason };
  return { ...declaration, unknowns: [...unknowns, ...held], problems: [...problems, problem] };
}

/** A chart or a build that fails with stand-ins may well work with the real values. */
export function excuseFailures({ unknowns = [] }: Declaration, rendering: Rendering): Rendering {
  if (unknowns.length === 0 || rendering.from.kind === 'file') return rendering;
  const excuse = (problem: Problem): Problem => {
    if (problem.kind !== 'broken' || problem.isYamlSyntax || problem.isLimit) return problem;
    const reason = `${problem.reason} A value that is not known here may be the cause.`;
    return { ...problem, kind: 'out-of-reach', need: 'values', reason };
  };
  return { ...rendering, problems: rendering.problems.map(excuse) };
}

/** A release with some of its stand-ins replaced. Only a number goes into a longer string. */
export function assumeValues(
  declaration: Declaration,
  assumed: ReadonlyMap<string, string | number | boolean>,
): Declaration {
  const { source } = declaration;
  if (source.kind !== 'chart') return declaration;
  const numbers = [...assumed].filter(([, value]) => typeof value === 'number');
  const inText = (text: string, spell = (standIn: string): string => standIn): string =>
    numbers.reduce((result, [standIn, value]) => result.replaceAll(spell(standIn), String(value)), text);
  const inNode = (node: YamlNode): YamlNode => {
    if (node.kind === 'sequence') return { ...node, items: node.items.map(inNode) };
    if (node.kind === 'scalar') {
      return typeof node.value === 'string' ? { ...node, value: assumed.get(node.value) ?? inText(node.value) } : node;
    }
    const pairs = node.pairs.map((pair): Pair => ({ ...pair, value: inNode(pair.value) }));
    return { ...node, pairs, written: node.written === node.pairs ? pairs : node.written };
  };
  const inLayer = (layer: DeclaredValues): DeclaredValues => {
    if (layer.kind !== 'set') return layer.kind === 'inline' ? { ...layer, root: inNode(layer.root) } : layer;
    const [standIn, value] = [...assumed].find(([each]) => layer.argument.endsWith(`=${escapeForSet(each)}`)) ?? [];
    if (standIn === undefined) return { ...layer, argument: inText(layer.argument, escapeForSet) };
    return { ...layer, argument: layer.argument.slice(0, -escapeForSet(standIn).length) + escapeForSet(String(value)) };
  };
  return { ...declaration, source: { ...source, values: source.values.map(inLayer) } };
}

function escapeForSet(text: string): string {
  return text.replaceAll(',', '\\,');
}
