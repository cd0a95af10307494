import type { Deploy } from '../../kube/deploy';
import type { Entry, KeyedList, Repeat } from '../../kube/lists';
import { containerName } from '../../kube/pod';
import type { ListKeys } from '../../kube/shape';
import type { Severity } from '../../base/codes';
import { quoted } from '../../base/quote';
import type { Hazard, Outcomes } from '../rule';

/** What two entries with one key mean under each deploy method. Every rule about such a repeat shares it. */
export function repeatHazard(
  list: KeyedList,
  deploy: Deploy,
  repeat: Repeat<Entry>,
): Pick<Hazard, 'at' | 'earlier' | 'severity' | 'list' | 'key' | 'outcomes'> {
  const { earlier, later } = repeat;
  return {
    at: later.keyNode,
    earlier: earlier.keyNode,
    severity: severityOf(list.keys, deploy),
    list: list.path,
    key: later.key,
    outcomes: describeOutcomes(list.keys, repeat),
  };
}

function severityOf({ repeatRefusedBy, isEmbedded }: ListKeys, { method }: Deploy): Severity {
  return !isEmbedded && (repeatRefusedBy === 'all' || repeatRefusedBy === method) ? 'error' : 'warning';
}

/** The second sentence of a repeat's message. */
export function describeConsequence(keys: ListKeys, { method }: Deploy, repeat: Repeat<unknown>): string {
  if (keys.isEmbedded) return `${describeEmbedded(keys, repeat)}; keep one.`;
  if (keys.knownBy === 'catalog')
    return 'Its published CRD keys this list, and with that the API server refuses the object; keep one, or change its key.';
  if (keys.repeatRefusedBy === 'all')
    return 'The API server refuses to create this object; keep one, or change its key.';
  if (method === 'server-side') return 'Server-side apply refuses this; keep one.';
  if (method === undefined) {
    const patch = keys.patchMerges ? `, and \`kubectl apply\` ${describeLoss(repeat)}` : '; keep one';
    return `Server-side apply refuses this${patch}.`;
  }
  if (keys.patchMerges && method === 'client-side') {
    return `A client-side deploy cannot tell them apart, and ${describeLoss(repeat)}.`;
  }
  return 'The deploy accepts this, though the key is meant to be unique; keep one.';
}

function describeLoss(repeat: Repeat<unknown>): string {
  return `deletes ${bothOrAll(repeat)} when you remove one`;
}

function describeEmbedded({ knownBy }: ListKeys, repeat: Repeat<unknown>): string {
  if (knownBy === 'shape')
    return `This looks like a list of a pod. Unless its CRD keys it, the custom resource stores ${bothOrAll(repeat)} and its controller decides what they mean`;
  return `Unless its CRD keys this list, the custom resource stores ${bothOrAll(repeat)} and its controller decides what the pod gets`;
}

/** The second sentence for what every method refuses, unless a custom resource only embeds the list. */
export function describeRefusal(keys: ListKeys, repeat: Repeat<unknown>, nextStep: string): string {
  return `${keys.isEmbedded ? `${describeEmbedded(keys, repeat)}, though such a pod is refused` : 'The API server refuses this'}; ${nextStep}.`;
}

export function refusalSeverity({ isEmbedded }: ListKeys): Severity {
  return isEmbedded ? 'warning' : 'error';
}

export function everywhere(outcome: string): Outcomes {
  return { 'client-side': outcome, 'server-side': outcome, replace: outcome };
}

export function refusalOutcomes({ isEmbedded }: ListKeys): Outcomes {
  return everywhere(isEmbedded ? 'Stores every entry, unless the CRD keys this list' : 'Refuses the object');
}

function describeOutcomes(keys: ListKeys, repeat: Repeat<unknown>): Outcomes {
  if (keys.isEmbedded) return refusalOutcomes(keys);
  const refused = 'Refuses the object';
  if (keys.repeatRefusedBy === 'all') {
    const patch = keys.patchMerges ? 'Refuses a new object; an update can pass with entries lost' : refused;
    return { ...everywhere(refused), 'client-side': patch };
  }
  const stored = `Stores ${bothOrAll(repeat)}`;
  return {
    'client-side': keys.patchMerges ? `Accepts it, then ${describeLoss(repeat)}` : stored,
    'server-side': refused,
    replace: stored,
  };
}

export function bothOrAll({ group }: Pick<Repeat<unknown>, 'group'>): string {
  return group.length === 2 ? 'both' : 'them all';
}

export function times({ group }: Pick<Repeat<unknown>, 'group'>): string {
  return group.length === 2 ? 'twice' : `${group.length.toLocaleString('en')} times`;
}

/** ``container `app` ``, or the list's name where it is in no container. */
export function holderOf(list: KeyedList): string {
  const container = containerName(list);
  return container === undefined ? quoted(list.field.name) : `container ${quoted(container)}`;
}
