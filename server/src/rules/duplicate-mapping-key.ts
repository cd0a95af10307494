import { eachRepeat, type Repeat } from '../kube/lists';
import { isSameData } from '../syntax/yaml/compare';
import type { Intent } from '../syntax/yaml/intent';
import { pairOf, toData, type Mapping, type Pair, type YamlNode } from '../syntax/yaml/tree';
import { quoted } from '../base/quote';
import { overridingMappings, overridingWrapper } from './common/mappings';
import { everywhere, times } from './common/repeats';
import type { Fix, Rule } from './rule';

export const duplicateMappingKey: Rule = {
  code: 'duplicate-mapping-key',
  explanation: {
    finds: 'A YAML key written twice in one mapping of a resource, such as two `env:` in a container.',
    severity: 'warning; error under Flux',
    harm:
      'kubectl and Helm keep the last and drop the other without a word, even with strict validation. kustomize ' +
      'refuses the file, and so does Flux, which passes everything through kustomize.',
    remedy: 'Combine the two, or remove the one that has no effect.',
    example: 'env:\n  - name: REGION\n    value: north\nenv:\n  - name: MODE\n    value: fast',
  },
  *check({ resource, deploy }) {
    const isRefused = deploy.tool === 'flux-helm' || deploy.tool === 'flux-kustomize';
    for (const { mapping, path } of [...overridingWrapper(resource), ...overridingMappings(resource.root)]) {
      const separator = missingSeparator(mapping, path);
      for (const repeat of eachRepeat(mapping.written, (pair) => (pair.isMerge ? undefined : pair.name))) {
        const { earlier, later, group } = repeat;
        const subject = `The key ${quoted(later.name)} is written ${times(repeat)}`;
        // Where a `<<` overrides them all, `key-before-merge` says so.
        const winner = pairOf(mapping, later.name) === group.at(-1) ? group.at(-1) : undefined;
        yield {
          at: later.key,
          earlier: earlier.key,
          severity: isRefused ? 'error' : 'warning',
          list: path,
          key: later.name,
          message: ({ where }) =>
            (isRefused
              ? `${subject}. Flux passes the object through kustomize, which refuses this; keep one.`
              : `${subject}${winner ? `; ${where(winner.key)} wins` : ''}. ` +
                'kubectl and Helm drop the other without a word, and kustomize refuses the file.') +
            (separator ? ` A \`${separator.text}\` may be missing above ${where(separator.before)}.` : ''),
          unused: { from: earlier.key, to: earlier.value },
          outcomes: isRefused ? undefined : everywhere('Keeps the last, without a word'),
          // Removing the keys that lose would delete a whole object or entry.
          fixes: (at) => (separator ? [] : fixesFor(mapping, repeat, at)),
        };
      }
    }
  },
};

/** Where two objects or two list entries seem to have run together. */
function missingSeparator({ written }: Mapping, path: string): { text: string; before: YamlNode } | undefined {
  const repeats = [...eachRepeat(written, (pair) => (pair.isMerge ? undefined : pair.name))];
  const [first] = repeats.toSorted((a, b) => a.later.key.start - b.later.key.start);
  const names = new Set(repeats.map(({ later }) => later.name));
  if (!first || names.size < 2 || repeats.every(({ earlier, later }) => isSameData(earlier.value, later.value))) {
    return undefined;
  }
  if (path === '' && names.has('kind')) return { text: '---', before: first.later.key };
  return path.endsWith(']') && first.earlier === written[0] ? { text: '-', before: first.later.key } : undefined;
}

function fixesFor(mapping: Mapping, { earlier, later }: Repeat<Pair>, at: YamlNode): Fix[] {
  const name = quoted(later.name);
  const remove = (pair: Pair): Intent => ({ do: 'remove-pair', mapping, pair });
  if (isSameData(earlier.value, later.value)) {
    const own = at === earlier.key ? earlier : later;
    return [{ title: `Remove this copy of ${name}`, intents: [remove(own)], isAutomatic: true }];
  }
  const additions = additionsTo(later.value, earlier.value);
  return [
    ...(additions.length > 0 ? [{ title: `Combine the two ${name}`, intents: [...additions, remove(earlier)] }] : []),
    { title: `Remove the earlier ${name}, which has no effect`, intents: [remove(earlier)], isAutomatic: true },
    ...(at === later.key
      ? [{ title: `Remove this ${name}, so that the earlier one applies`, intents: [remove(later)] }]
      : []),
  ];
}

/** What `lost` has and `kept` lacks. */
function additionsTo(kept: YamlNode, lost: YamlNode): Intent[] {
  if (kept.kind === 'sequence' && lost.kind === 'sequence' && lost.items.length > 0) {
    return [{ do: 'copy-items', from: lost, to: kept, at: 'front' }];
  }
  if (kept.kind !== 'mapping' || lost.kind !== 'mapping') return [];
  const names = new Set(kept.pairs.map(({ name }) => name));
  return lost.pairs
    .filter(({ name }) => !names.has(name))
    .map(({ name, value }) => ({ do: 'insert-pair', mapping: kept, name, value: toData(value) }));
}
