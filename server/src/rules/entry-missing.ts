import { containerName, protocolOf } from '../kube/pod';
import { keyedListsOf, type KeyedList } from '../kube/lists';
import type { Resource } from '../kube/resource';
import { deployedWith } from '../predict/live';
import { predict } from '../predict/predict';
import { isSameData } from '../syntax/yaml/compare';
import { fieldOf } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import { quoted } from '../base/quote';
import { changeOf, dataOf } from './common/change';
import { holderOf } from './common/repeats';
import type { Rule, RuleInput } from './rule';

export const entryMissing: Rule = {
  code: 'entry-missing',
  explanation: {
    finds: 'A live object that lacks an entry which its last-applied annotation or its Helm release declares.',
    severity: 'warning',
    harm:
      'The cluster does not run what the manifest says. A client-side patch deletes or drops an entry in silence ' +
      'when two share a merge key; a later `kubectl edit` or a controller can also remove one.',
    remedy:
      'Remove any duplicate from the manifest, then deploy it with server-side apply or a replace. Where the ' +
      'manifest has no repeat, deploying it again as usual brings the entry back, unless an edit has put a ' +
      'clashing one in its place, as when it renumbered a named port. Then undo the edit, or replace the object.',
  },
  *check(input) {
    const { lists, schema } = input;
    if (!input.live) return;
    const live = keyedListsOf(() => schema, input.live);
    const object = input.live;
    // Injected containers shift the indexes, so lists are matched through their container's name.
    const placeOf = (list: KeyedList): string =>
      `${list.path.replace(/([cC]ontainers)\[\d+\]/, '$1')} ${containerName(list)}`;
    const liveLists = new Map(live.map((list) => [placeOf(list), list]));
    const liveContainers = new Set(
      live.flatMap((list) => (list.entryType === 'Container' ? list.entries : [])).map(({ key }) => key),
    );
    for (const list of lists) {
      const container = containerName(list);
      if (container !== undefined && !liveContainers.has(container)) continue;
      const held = groupBy(liveLists.get(placeOf(list))?.entries ?? [], (entry) => entry.identity);
      for (const [identity, declared] of groupBy(list.entries, (entry) => entry.identity)) {
        const stored = held.get(identity) ?? [];
        if (stored.length >= declared.length) continue;
        const isStored = ({ node }: (typeof declared)[number]): boolean =>
          node.kind === 'mapping' &&
          stored.some((kept) => node.pairs.every(({ name, value }) => isSameData(value, fieldOf(kept.node, name))));
        const entry = declared.findLast((candidate) => !isStored(candidate)) ?? declared.at(-1) ?? declared[0];
        const name = list.entryType?.endsWith('Port') ? `Port ${entry.key}/${protocolOf(entry)}` : quoted(entry.key);
        const lack =
          stored.length === 0 ? 'does not hold it' : `holds ${stored.length} of its ${declared.length} entries`;
        yield {
          at: entry.keyNode,
          severity: 'warning',
          list: list.path,
          key: entry.key,
          message: () =>
            `${name} was deployed to ${holderOf(list)}, but the live object ${lack}. ${adviseOn(input, object)}`,
        };
      }
    }
  },
};

/** Forcing a server-side apply does not take out what an edit has added. */
function adviseOn({ schema, resource }: RuleInput, live: Resource): string {
  const deploy = { method: 'server-side', deployedWith: deployedWith(dataOf(live)) } as const;
  const { refusal } = predict({ ...changeOf(schema, deploy, live, resource), forceConflicts: true });
  return refusal && !refusal.isInManifest
    ? 'What stands in its place clashes with it, even in a forced server-side apply. Undo that edit, or deploy by replacing.'
    : 'Remove any duplicate, then deploy again server-side or by replacing.';
}
