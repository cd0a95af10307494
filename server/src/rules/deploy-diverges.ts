import { isDeepStrictEqual } from 'node:util';
import { dataAt, textAt, type Data } from '../kube/data';
import type { Entry, KeyedList } from '../kube/lists';
import { isInit, protocolOf } from '../kube/pod';
import { variableUses } from '../kube/variables';
import { STAYS_HEADLESS } from '../predict/comparison';
import { fingerprint, isSame } from '../predict/entries';
import type { Difference } from '../predict/predict';
import { workingRollouts } from '../predict/rollout';
import { groupBy } from '../base/group';
import { quoted } from '../base/quote';
import { deployerOf, describeCertainty, placeOfChange, predictedChange, twinOf } from './common/change';
import { holderOf } from './common/repeats';
import { nearestKey } from './common/steps';
import type { Hazard, Rule } from './rule';

export const deployDiverges: Rule = {
  code: 'deploy-diverges',
  explanation: {
    finds: 'A change since the baseline that the deploy will store differently from how it is written.',
    severity: 'warning; info where only a harmless order differs',
    harm:
      'A client-side patch names entries by one field. Where two entries share it, in the old version or the new, ' +
      'the patch deletes, edits or drops the wrong one, and nothing warns. The usual case is the fix itself: remove ' +
      'one of two duplicates, and the next deploy deletes both. And a Service stays headless when `clusterIP: None` ' +
      'is removed, under every method.',
    remedy:
      'Keep the file, and deploy this change once with the command that the finding names. `mergelint predict` ' +
      'shows the stored object beforehand.',
  },
  *check(input) {
    const predicted = predictedChange(input);
    if (predicted?.prediction.verdict !== 'diverged') return;
    const rollouts = workingRollouts(predicted.change);
    const { verb, caveat } = describeCertainty(predicted.prediction);
    for (const difference of predicted.prediction.differences) {
      const list = input.lists.find(({ path }) => path === difference.path);
      const field = isHeadlessKept(difference) ? nearestKey(input.resource.root, ['spec']) : undefined;
      for (const { entry, key, fate, isHarmless } of findFaults(list, difference)) {
        const { source } = input.resource;
        yield {
          at: field ?? placeOfChange(input.resource, list, entry),
          twin: twinOf(list, entry)?.keyNode,
          related: entry && source.causesOf?.(entry.keyNode),
          severity: isHarmless ? 'info' : 'warning',
          list: difference.path,
          key,
          message: ({ rolloutStep }) =>
            `${deployerOf(input.deploy)} ${verb} ${fate}.${caveat} ${rolloutStep(rollouts)}`,
          rollouts,
        } satisfies Hazard;
      }
    }
  },
};

interface Fault {
  readonly entry: Entry | undefined;
  readonly key: string;
  /** What the deploy will do, as a verb phrase. */
  readonly fate: string;
  readonly isHarmless?: boolean;
}

/** One fault for each key. The entries of `expected` stand in the order of the written list. */
function findFaults(list: KeyedList | undefined, difference: Difference): Fault[] {
  if (isHeadlessKept(difference)) {
    const fate = 'leave this Service headless, though this file has no `clusterIP: None`';
    return [{ entry: undefined, key: 'clusterIP', fate }];
  }
  const { path, expected, actual, orderOnly } = difference;
  const holder = list ? holderOf(list) : quoted(path.slice(path.lastIndexOf('.') + 1));
  const keyField = list?.keys.patchKey ?? list?.keys.mapKeys[0] ?? 'name';
  const keyOf = (data: Data | undefined): string => {
    if (typeof data !== 'object') return String(data ?? '');
    return String(dataAt(data, keyField) ?? dataAt(data, 'containerPort') ?? dataAt(data, 'mountPath') ?? '');
  };
  const entriesByIndex = new Map(list?.entries.map((entry) => [entry.index, entry]));
  const fault = (index: number, fate: (name: string) => string): Fault => {
    const [entry, key] = [entriesByIndex.get(index), keyOf(expected[index])];
    const name = entry && list?.entryType?.endsWith('Port') ? `port ${key}/${protocolOf(entry)}` : quoted(key);
    return { entry, key, fate: fate(name) };
  };
  if (orderOnly) {
    const moved = actual.find((data, index) => !isSame(data, expected[index]));
    const index = expected.findLastIndex((data) => isSame(data, moved));
    const matters = list !== undefined && orderMatters(list, expected, actual);
    const effect = matters ? 'which changes what the container gets' : 'and keep every entry';
    return [{ ...fault(index, (name) => `move ${name} up in ${holder}, ${effect}`), isHarmless: !matters }];
  }
  const surplus = groupBy(actual, fingerprint);
  const lost = expected.flatMap((data, index) => (surplus.get(fingerprint(data))?.pop() === undefined ? [index] : []));
  const [written, stored] = [groupBy(expected, keyOf), groupBy(actual, keyOf)];
  const faults = new Map<string, Fault>();
  for (const index of lost) {
    const key = keyOf(expected[index]);
    if (faults.has(key)) continue;
    const count = stored.get(key)?.length ?? 0;
    const isDropped = count < (written.get(key)?.length ?? 0);
    faults.set(
      key,
      fault(index, (name) => {
        if (count === 0) return `delete ${name} from ${holder}, though this file keeps it`;
        return isDropped
          ? `not store this entry for ${name} in ${holder}`
          : `store ${name} in ${holder} with other fields than these`;
      }),
    );
  }
  for (const key of [...surplus.values()].flat().map(keyOf)) {
    if (faults.has(key)) continue;
    const entry = list?.entries.find((candidate) => candidate.key === key);
    faults.set(key, { entry, key, fate: `keep an entry for ${quoted(key)} in ${holder} that this file does not have` });
  }
  return [...faults.values()];
}

function isHeadlessKept({ path }: Difference): boolean {
  return path === STAYS_HEADLESS.path;
}

/** Init containers run in order. A variable sees those above it, and the last of a name wins. */
function orderMatters(list: KeyedList, expected: readonly Data[], actual: readonly Data[]): boolean {
  if (list.entryType === 'Container') return isInit(list);
  const meaningOf = (entries: readonly Data[]): Map<string | undefined, unknown> => {
    const meanings = new Map<string | undefined, unknown>();
    for (const data of entries) {
      const reads = variableUses(textAt(data, 'value') ?? '').map(({ name }) => meanings.get(name));
      meanings.set(textAt(data, 'name'), [data, reads]);
    }
    return meanings;
  };
  return list.entryType === 'EnvVar' && !isDeepStrictEqual(meaningOf(expected), meaningOf(actual));
}
