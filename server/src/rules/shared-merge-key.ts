import { eachRepeat, type Entry } from '../kube/lists';
import { groupBy } from '../base/group';
import { listed, quoted } from '../base/quote';
import { bothOrAll } from './common/repeats';
import type { Rule } from './rule';

export const sharedMergeKey: Rule = {
  code: 'shared-merge-key',
  explanation: {
    finds:
      'A valid pair that a client-side patch cannot tell apart: TCP and UDP on one port number, or two spread ' +
      'constraints on one `topologyKey`.',
    severity: 'info; warning for `client-side`; silent for `server-side` and `replace`',
    harm:
      '`kubectl apply` and Helm 3 match these entries by one field. They store the pair when they create the object. ' +
      'After that they never add a second half, put an edit of the second half into the first, and delete both when ' +
      'you remove one.',
    remedy:
      'Keep the manifest, and deploy changes to the pair with server-side apply. On a release that Helm 3 ' +
      'installed, Helm 4 needs `--server-side=true` for that. If you already deploy server-side, set ' +
      '`deploy: server-side`.',
    example: 'ports:\n  - name: dns-tcp\n    port: 53\n  - name: dns\n    port: 53\n    protocol: UDP',
  },
  *check({ lists, deploy: { method } }) {
    if (method === 'server-side' || method === 'replace') return;
    for (const { keys, entries, path, entryType } of lists) {
      if (!keys.patchKey || keys.mapKeys.length < 2 || keys.isEmbedded) continue;
      // Full repeats belong to other rules.
      const distinct = [...groupBy(entries, ({ identity }) => identity).values()].map(([first]) => first);
      for (const repeat of eachRepeat(distinct, (entry) => entry.key)) {
        const { earlier, later, group } = repeat;
        const [part, whole] = group.length === 2 ? ['half', 'this pair'] : ['entry', 'them'];
        const subject = entryType?.endsWith('Port') ? `Port ${later.key}` : quoted(later.key);
        const secondKey = ({ keyValues }: Entry): string => String(keyValues[1]);
        yield {
          at: later.keyNode,
          earlier: earlier.keyNode,
          severity: method === 'client-side' ? 'warning' : 'info',
          list: path,
          key: later.key,
          message: () =>
            `${subject} is listed for ${listed(group.map(secondKey))}, which is valid, but ` +
            `${method ? 'a client-side deploy matches' : '`kubectl apply` and Helm 3 match'} by \`${keys.patchKey}\` ` +
            `alone and can lose or edit the wrong ${part}. Deploy changes to ${whole} server-side.`,
          outcomes: {
            'client-side': `Creates ${bothOrAll(repeat)}; a later change loses or edits the wrong ${part}`,
            'server-side': 'Tells them apart',
            replace: `Stores ${bothOrAll(repeat)}`,
          },
          rollouts: ['server-side-forced', 'helm-server-side', 'replace'],
        };
      }
    }
  },
};
