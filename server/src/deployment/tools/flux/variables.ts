import { quoted } from '../../../base/quote';
import type { Resource } from '../../../kube/resource';
import { fieldOf, itemsAt, pairsAt, scalarAt, stringAt, type Pair } from '../../../syntax/yaml/tree';
import type { Substitution, UnknownSource, Variable } from '../../deployment';
import { unknownsIn } from '../../unknowns';
import type { References } from './references';

/** A Kustomization's `postBuild`. With no variable at all Flux substitutes nothing, not even a default. */
export async function readSubstitution(resource: Resource, references: References): Promise<Substitution[]> {
  const postBuild = fieldOf(resource.root, 'spec', 'postBuild');
  const variables = new Map<string, Variable>();
  let [others, unset]: (UnknownSource | undefined)[] = [];
  const set = (all: readonly Variable[]): void => all.forEach((variable) => variables.set(variable.name, variable));
  for (const reference of itemsAt(postBuild, 'substituteFrom')) {
    const at = resource.source.originOf(fieldOf(reference, 'name') ?? reference);
    const found = await references.findData(resource, reference);
    const pairs = ['data', 'stringData'].flatMap((field) => pairsAt(found.object?.root, field));
    const isSecret = stringAt(reference, 'kind') === 'Secret';
    const secret = { at, cause: `mergelint reads no values from Secret ${quoted(stringAt(reference, 'name') ?? '')}` };
    if (isSecret && pairs.length > 0) {
      set(pairs.map(({ name }) => ({ name, unknownIn: secret })));
    } else if (!isSecret && found.object) {
      set(pairs.map((pair) => readVariable(found.object, pair, at)));
    } else if (!isSecret && !found.object && found.isAbsent && scalarAt(reference, 'optional') === true) {
      unset = { at, cause: found.cause };
    } else {
      // It may set any variable, and a later source wins.
      variables.clear();
      others = found.object ? secret : { at, cause: found.cause };
    }
  }
  set(pairsAt(postBuild, 'substitute').map((pair) => readVariable(resource, pair, resource.source.originOf(pair.key))));
  const isOn = variables.size > 0 || others || unset || stringAt(postBuild, 'substituteStrategy') === 'Always';
  set(listInheritedUnknowns(resource));
  return isOn ? [{ kind: 'substitution', variables: [...variables.values()], others, unset }] : [];
}

function readVariable(holder: Resource, { name, value }: Pair, usedAt: UnknownSource['at']): Variable {
  const text = String(scalarAt(value) ?? '').replaceAll('\n', '');
  const unknowns = unknownsIn(holder).filter((standIn) => text.includes(standIn));
  const { file, start, end } = holder.source.originOf(value);
  if (unknowns.length === 0) return { name, text, at: { file, start, end } };
  const unknownIn = { at: usedAt, cause: 'its value is encrypted, or made of a variable that is not known' };
  return text.startsWith('ENC[') ? { name, unknownIn } : { name, text, unknowns, unknownIn };
}

/** A stand-in that a parent has left in a patch looks like a variable, and must not become empty. */
function listInheritedUnknowns(resource: Resource): Variable[] {
  const spec = pairsAt(resource.root, 'spec').filter(({ name }) => name !== 'postBuild');
  const text = spec.map(({ value }) => resource.source.document.text.slice(value.start, value.end)).join();
  return (resource.source.unknowns ?? [])
    .filter((standIn) => text.includes(standIn))
    .flatMap((standIn) => Array.from(standIn.matchAll(/\$\{#?([\p{L}\p{Nd}_]+)/gu), ([, name = '']) => ({ name })));
}
