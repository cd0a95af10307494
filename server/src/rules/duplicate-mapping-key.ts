import { eachRepeat, type Repeat } from '../kube/lists';
import { isSameData } from '../syntax/yaml/compare';
import type { Intent } from '../syntax/yaml/intent';
import { pairOf, type Pair, type YamlNode } from '../syntax/yaml/tree';
import { quoted } from '../base/quote';
import { overridingMappingsWithWrapper, type OverridingMapping } from './common/mappings';
import { holdsAllOf, isEmptyValue, planMerge } from './common/merge-blocks';
import { findLaterEntries, findSecondObject } from './common/missing-separator';
import { everywhere, times } from './common/repeats';
import type { Fix, Rule, RuleInput } from './rule';

export const duplicateMappingKey: Rule = {
  code: 'duplicate-mapping-key',
  explanation: {
    finds:
      'A YAML key written more than once in one mapping of a resource or of a Helm values file, such as two `env:` ' +
      'in a container.',
    severity: 'warning; info where the values are equal; error in a resource under Flux',
    harm:
      'kubectl and Helm keep the last and silently drop the rest, even with strict validation. kustomize refuses ' +
      'such a resource, and so does Flux, which passes every resource through kustomize. A forgotten `-` or `---` ' +
      'has the same effect: two entries or objects become one.',
    remedy:
      'Merge the blocks, or add the missing `-` or `---`. `fix` removes a repeat only where the last holds all that ' +
      'it holds, or where it is a one-line value outside any list.',
    example: 'env:\n  - name: REGION\n    value: north\nenv:\n  - name: MODE\n    value: fast',
  },
  *check(input) {
    const { resource, deploy } = input;
    const isValues = resource.kind === '';
    const isRefused = !isValues && (deploy.tool === 'flux-helm' || deploy.tool === 'flux-kustomize');
    for (const place of overridingMappingsWithWrapper(resource)) {
      const { mapping, path } = place;
      const separator = findMissingSeparator(input, place);
      const equalGroups = new Set<readonly Pair[]>();
      for (const repeat of eachRepeat(mapping.written, (pair) => (pair.isMerge ? undefined : pair.name))) {
        const { earlier, later, group, position } = repeat;
        if (position === 1 && !separator && group.slice(1).every((pair) => isCopy(earlier, pair)))
          equalGroups.add(group);
        const isEqual = equalGroups.has(group);
        // Where a `<<` overrides them all, `key-before-merge` says so.
        const winner = !isRefused && pairOf(mapping, later.name) === group.at(-1) ? group.at(-1) : undefined;
        const severity = isEqual ? 'info' : 'warning';
        yield {
          at: later.key,
          earlier: earlier.key,
          severity: isRefused ? 'error' : severity,
          list: path,
          key: later.name,
          message: ({ where }) =>
            `The key ${quoted(later.name)} is written ${times(repeat)}` +
            (isEqual ? ' with the same value' : '') +
            (winner && !isEqual ? `; ${where(winner.key)} wins` : '') +
            `. ${isRefused ? FLUX_REFUSES : describeReading(repeat, { isValues, isEqual })}` +
            (separator ? ` A \`${separator.text}\` may be missing above ${where(separator.before.key)}.` : ''),
          unused: { from: earlier.key, to: earlier.value },
          outcomes: isRefused
            ? undefined
            : everywhere(isValues ? 'Helm reads only the last' : 'Silently keeps only the last'),
          fixes: (at) => offerFixes(place, separator, repeat, at),
        };
      }
    }
  },
};

const FLUX_REFUSES = 'Flux passes the object through kustomize, which refuses this; keep one.';

function describeReading(
  { group }: Repeat<Pair>,
  { isValues, isEqual }: Record<'isValues' | 'isEqual', boolean>,
): string {
  if (isEqual)
    return isValues ? 'Helm reads only the last.' : 'kubectl and Helm accept this, but kustomize refuses the file.';
  const rest = group.length === 2 ? 'the other' : 'the others';
  return isValues
    ? `Helm silently drops ${rest}.`
    : `kubectl and Helm silently drop ${rest}, and kustomize refuses the file.`;
}

/** Where two objects or two list entries seem to have run together. */
interface MissingSeparator {
  readonly text: '-' | '---';
  readonly before: Pair;
  readonly fixes: readonly Fix[];
}

function findMissingSeparator(
  { resource, lists }: RuleInput,
  { mapping, path, list }: OverridingMapping,
): MissingSeparator | undefined {
  if (!list) {
    const before = path === '' && resource.kind !== '' ? findSecondObject(mapping) : undefined;
    return before && { text: '---', before, fixes: [] };
  }
  const { sequence, name: listName } = list;
  const keys = lists.find((keyed) => keyed.sequence === sequence)?.keys;
  const starts = findLaterEntries(resource.source.document.text, { sequence, mapping, listName, keys });
  const intents = starts.map((pair): Intent => ({ do: 'split-item', sequence, mapping, pair }));
  return starts[0] && { text: '-', before: starts[0], fixes: [{ title: 'Add the missing `-`', intents }] };
}

function offerFixes(
  place: OverridingMapping,
  separator: MissingSeparator | undefined,
  repeat: Repeat<Pair>,
  at: YamlNode,
): readonly Fix[] {
  if (!separator) return offerKeyFixes(place, repeat, at);
  // The dash is a guess. But where several keys repeat, no fix for one of them can be what the user meant.
  const { written, pairs } = place.mapping;
  const isOnlyRepeat = written.length - pairs.length < repeat.group.length;
  const others = isOnlyRepeat ? offerKeyFixes(place, repeat, at) : [];
  return [...separator.fixes, ...others.map((fix) => ({ ...fix, isAutomatic: false }))];
}

function offerKeyFixes(
  { mapping, isInList }: OverridingMapping,
  { earlier, later }: Repeat<Pair>,
  at: YamlNode,
): Fix[] {
  const name = quoted(later.name);
  const remove = (pair: Pair): Intent => ({ do: 'remove-pair', mapping, pair });
  if (isCopy(earlier, later)) {
    const own = at === earlier.key ? earlier : later;
    return [{ title: `Remove this copy of ${name}`, intents: [remove(own)], isAutomatic: true }];
  }
  const { value } = earlier;
  const isOneLine = value.kind === 'scalar' && !String(value.value).trimEnd().includes('\n');
  const isRedundant = holdsAllOf(later.name, later.value, value) || (isOneLine && !isInList);
  const effect = isRedundant ? 'has no effect' : `deletes its ${value.kind === 'scalar' ? 'value' : 'entries'}`;
  return [
    ...(isRedundant ? [] : offerMerge(earlier, later, remove)),
    { title: `Remove the earlier ${name}, which ${effect}`, intents: [remove(earlier)], isAutomatic: isRedundant },
    ...(at === later.key
      ? [{ title: `Remove this ${name}, so that the earlier one applies`, intents: [remove(later)] }]
      : []),
  ];
}

function offerMerge(earlier: Pair, later: Pair, remove: (pair: Pair) => Intent): Fix[] {
  const title = 'Merge the two blocks';
  if (earlier.value.kind === 'scalar') return [];
  if (isEmptyValue(later.value)) return [{ title, intents: [remove(later)] }];
  const { intents, hasConflict } = planMerge(later.name, later.value, earlier.value);
  if (intents.length === 0) return [];
  // Brackets on one line have no room for comments, and an alias cannot be added to.
  const isHardToExtend = later.value.aliasOf ?? (later.value.kind !== 'scalar' && later.value.isFlow);
  if (isHardToExtend && !earlier.value.isFlow && !earlier.value.aliasOf && !hasConflict) {
    const upwards = planMerge(later.name, earlier.value, later.value, 'back');
    if (!upwards.hasConflict) return [{ title, intents: [...upwards.intents, remove(later)] }];
  }
  const suffix = hasConflict ? ', keeping the later value where they differ' : '';
  return [{ title: title + suffix, intents: [...intents, remove(earlier)] }];
}

/** Equal data can still hide different values behind repeated keys of its own. */
function isCopy({ name, value: a }: Pair, { value: b }: Pair): boolean {
  return isSameData(a, b) && holdsAllOf(name, a, b) && holdsAllOf(name, b, a);
}
