import { quoted } from '../../../base/quote';
import { unknownValue } from '../../../base/unknown';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, scalarAt, stringAt, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import type { DeclaredValues } from '../../deployment';
import { ownedByUser } from '../../values';
import { joinValues, mappingValues, NO_VALUES, notApplied, stringValues, type ReleaseValues } from '../release-values';
import type { References } from './references';

interface ValuesWithUnknowns extends ReleaseValues {
  readonly unknowns?: readonly string[];
}

/** A HelmRelease's `valuesFrom` and `values`, the weakest first. */
export async function readReleaseValues(
  context: Context,
  release: Resource,
  references: References,
): Promise<ValuesWithUnknowns> {
  const inline = fieldOf(release.root, 'spec', 'values');
  const [below, above]: [ValuesWithUnknowns[], ValuesWithUnknowns[]] = [[], []];
  const merged: YamlNode[] = [];
  for (const reference of itemsAt(release.root, 'spec', 'valuesFrom')) {
    const values = await readReference(context, release, references, reference);
    const path = stringAt(reference, 'targetPath');
    (path && changesInlineValues(path, inline, merged) ? above : below).push(values);
    merged.push(...values.layers.flatMap((layer) => (layer.kind === 'inline' ? layer.root : (inline ?? []))));
  }
  const all = [...below, mappingValues(release.source, inline), ...above];
  return { ...joinValues(all), unknowns: [...below, ...above].flatMap(({ unknowns = [] }) => unknowns) };
}

/**
 * Flux merges the inline values in before each `targetPath`, and once more at the end. So a target wins only where it
 * writes into a part of them that the merge did not copy: a list, or a mapping that nothing `merged` earlier has.
 */
function changesInlineValues(path: string, inline: YamlNode | undefined, merged: readonly YamlNode[]): boolean {
  const steps = path.match(/\[\d+\]|(?:\\.|[^\\.[])+/g) ?? [];
  let [node, others] = [inline, merged];
  for (const [index, step] of steps.slice(0, -1).entries()) {
    const name = step.replace(/\\(.)/g, '$1');
    node = fieldOf(node, name);
    others = others.flatMap((other) => fieldOf(other, name) ?? []).filter(({ kind }) => kind === 'mapping');
    if (node?.kind === 'sequence') return Number(steps[index + 1]?.slice(1, -1)) < node.items.length;
    if (node?.kind !== 'mapping') return false;
    if (others.length === 0) return true;
  }
  return false;
}

async function readReference(
  context: Context,
  release: Resource,
  references: References,
  reference: YamlNode,
): Promise<ValuesWithUnknowns> {
  const name = stringAt(reference, 'name') ?? '';
  const key = stringAt(reference, 'valuesKey') ?? 'values.yaml';
  const path = stringAt(reference, 'targetPath');
  const isOptional = scalarAt(reference, 'optional') === true;
  const at = fieldOf(reference, 'name') ?? reference;
  const unknown = (reason: string): ValuesWithUnknowns => {
    const { problems } = notApplied(release, at, reason);
    if (!path) return { layers: [], problems };
    const standIn = unknownValue(`${name}/${key}`);
    const origin = { ...ownedByUser(release.source.originOf(at)), precision: 'approximate' as const };
    return { layers: [{ kind: 'set', argument: `${path}=${standIn}`, origin }], problems, unknowns: [standIn] };
  };
  if (stringAt(reference, 'kind') === 'Secret') {
    return unknown(
      `The values in Secret ${quoted(name)} were not applied: mergelint reads no Secrets. If they hold no list entries, silence this line.`,
    );
  }
  const found = await references.findData(release, reference);
  if (!found.object) {
    if (found.isAbsent && isOptional) return NO_VALUES;
    return unknown(`These values were not applied: ${found.cause}. Deploy it with this release, or silence this line.`);
  }
  const { root, source } = found.object;
  const data = fieldOf(root, 'data', key);
  if (data?.kind !== 'scalar') {
    const reason = `These values were not applied: ConfigMap ${quoted(name)} has no key ${quoted(key)}. Correct \`valuesKey\`.`;
    return isOptional ? NO_VALUES : unknown(reason);
  }
  const text = String(data.value ?? '');
  if (!path) return stringValues(context, source, data);
  if (text.startsWith('ENC[')) return unknown('This value is encrypted, so what depends on it was not checked.');
  const origin = ownedByUser(source.originOf(data));
  return { layers: [{ ...setTarget(path, text, scalarAt(reference, 'literal') === true), origin }], problems: [] };
}

/** Unless it is `literal`, the text is read as Helm reads that of `--set`, commas and braces included. */
function setTarget(path: string, text: string, isLiteral: boolean): Extract<DeclaredValues, { kind: 'set' }> {
  if (isLiteral) return { kind: 'set', argument: `${path}=${text.replace(/[\\,{]/g, '\\$&')}`, isString: true };
  const isString = /^(["']).*\1$/s.test(text);
  return { kind: 'set', argument: `${path}=${isString ? text.replace(/^["']+|["']+$/g, '') : text}`, isString };
}
