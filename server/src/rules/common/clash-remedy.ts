import { Ownership } from '../../base/origin';
import { quoted } from '../../base/quote';
import type { ClashingField } from '../../kube/clashes';
import type { Deploy } from '../../kube/deploy';
import type { Intent } from '../../syntax/yaml/intent';
import type { ScalarValue, YamlNode } from '../../syntax/yaml/tree';
import type { Fix, Layer } from '../rule';
import type { WrittenField } from './steps';

/** One of the fields that exclude each other, as it is written. */
export interface Side extends ClashingField, WrittenField {
  /** Its key; or, where a template writes the key, what the values put below it. */
  readonly node: YamlNode;
  readonly layer: Layer;
}

export interface Remedy {
  /** One sentence, or two. */
  readonly text: string;
  readonly fixes: readonly Fix[];
}

export const NULL_FOR_HELM_4 = 'in a file that you pass with `-f`';

/** How to get rid of `others`, from the place where `own` is written. A render confirms each fix before it is offered. */
export function findRemedy(deploy: Deploy, own: Side, others: readonly [Side, ...Side[]]): Remedy {
  const [other] = others;
  const [name, otherName] = [quoted(own.name), quoted(other.name)];
  const removals = [own, other]
    .filter((side) => side.name !== 'type')
    .map(({ name, holder, pair }): Fix => {
      return { title: `Remove ${quoted(name)}`, intents: [{ do: 'remove-pair', mapping: holder, pair }] };
    });
  if (other.name === 'type') return { text: `Change \`type\`, or remove ${name}.`, fixes: removals };
  if (other.layer.origin.file === own.layer.origin.file && other.layer.rank === own.layer.rank) {
    const text = own.name === 'type' ? `Remove ${otherName}, or change \`type\`.` : 'Keep one.';
    return { text, fixes: removals };
  }
  const isPatch = own.layer.kind === 'patch';
  const isPrinted = other.node !== other.pair.key && other.node !== other.pair.value;
  if (!isPatch && (other.layer.kind === 'template' || isPrinted)) {
    const text = `The template writes ${otherName}, so \`null\` does not remove it. Turn it off with a value that the chart offers for that, or remove ${name}.`;
    return { text, fixes: removals };
  }
  if (isPatch && own.layer.origin.precision !== 'exact')
    return { text: `Remove ${otherName} in this patch.`, fixes: [] };

  const isNullIgnored = own.layer.kind === 'defaults' && own.layer.origin.ownership !== Ownership.archive;
  const mayLoseNull = own.layer.form === 'object';
  const value = isNullIgnored || mayLoseNull || other.hasDefault ? (other.blank ?? null) : null;
  const setting = quoted(`${other.name}: ${JSON.stringify(value)}`);
  const areKeys = own.node === own.pair.key && other.node === other.pair.key;
  const isBeside = areKeys && own.holder === other.holder && own.layer.form !== 'argument';
  const fix = {
    title: `Add ${setting}`,
    intents: others.map((each) => clear(own, each, value)),
    isAutomatic: isBeside,
  };
  if (isNullIgnored && value === null) {
    const text = `Set ${setting} ${NULL_FOR_HELM_4}. In a parent chart's own \`values.yaml\`, only Helm 3 heeds it.`;
    return { text, fixes: mayBeHelm4(deploy) ? [] : [{ title: `Add ${setting}, for Helm 3`, intents: fix.intents }] };
  }
  if (mayLoseNull && value === null) {
    const text = `Set ${setting} in one of \`valueFiles\`. A client-side apply of the Application drops it from \`valuesObject\`.`;
    return { text, fixes: [{ title: `Add ${setting}, for an Application applied server-side`, intents: fix.intents }] };
  }
  const isTie = own.layer.rank === other.layer.rank;
  if (isTie) return { text: 'Set the unwanted one to `null` in the file that comes later.', fixes: [fix] };
  const text = isBeside
    ? `Add ${setting} beside ${name}.`
    : `In your ${isPatch ? 'patch' : 'values'}, set what gives ${otherName} to ${quoted(JSON.stringify(value))}.`;
  return { text, fixes: [fix] };
}

/** Argo CD renders with Helm 3, and a client-side deploy most often comes from it. */
export function mayBeHelm4({ method = 'server-side', tool }: Deploy): boolean {
  return method === 'server-side' && tool !== 'argo-cd';
}

function clear(own: Side, { name, holder }: Side, value: ScalarValue): Intent {
  return { do: 'insert-pair', mapping: holder, name, value, beside: own.node };
}
