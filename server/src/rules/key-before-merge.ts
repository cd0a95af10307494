import { isSameData } from '../syntax/yaml/compare';
import { quoted } from '../base/quote';
import { overridingMappings } from './common/mappings';
import { everywhere } from './common/repeats';
import type { Rule } from './rule';

export const keyBeforeMerge: Rule = {
  code: 'key-before-merge',
  explanation: {
    finds: 'A key that a later `<<:` in the same mapping overrides with another value.',
    severity: 'warning',
    harm:
      "By YAML's own rules a written key beats a merged one wherever it stands, and kustomize reads it so. kubectl " +
      'and Helm let whatever comes later win, so they silently store the merged value.',
    remedy: 'Write `<<:` first, and your own keys below it. Every tool then agrees.',
    example: 'env:\n  - &mode\n    name: MODE\n    value: fast\n  - name: LEVEL\n    <<: *mode',
  },
  *check({ resource }) {
    for (const { mapping, path } of overridingMappings(resource.root)) {
      const merge = mapping.written.findLast((pair) => pair.isMerge);
      if (!merge) continue;
      const lastWritten = new Map(mapping.written.filter((pair) => !pair.isMerge).map((pair) => [pair.name, pair]));
      for (const winner of mapping.pairs) {
        const pair = lastWritten.get(winner.name);
        if (!pair || isSameData(pair.value, winner.value)) continue;
        const name = quoted(pair.name);
        yield {
          at: pair.key,
          related: [
            { at: resource.source.originOf(merge.key), message: 'This merge comes later.' },
            { at: resource.source.originOf(winner.key), message: 'This value is stored instead.' },
          ],
          severity: 'warning',
          list: path,
          key: pair.name,
          message: ({ where }) =>
            `${name} is overridden by the \`<<\` on ${where(merge.key)}. ` +
            'kubectl and Helm store the merged value, though kustomize keeps this one; move the key below `<<`.',
          unused: { from: pair.key, to: pair.value },
          outcomes: everywhere('Silently stores the merged value'),
          fixes: () => [
            {
              title: `Move ${name} below \`<<\``,
              intents: [{ do: 'move-pair', mapping, pair, below: merge }],
              isAutomatic: true,
            },
          ],
        };
      }
    }
  },
};
