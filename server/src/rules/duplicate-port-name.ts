import { eachRepeat, placeOfField, type KeyedList } from '../kube/lists';
import { entriesOf, listsByPod, portName, type ListedEntry } from '../kube/pod';
import { quoted } from '../base/quote';
import { freeName, renameFix } from './common/fixes';
import {
  bothOrAll,
  everywhere,
  holderOf,
  describeRefusal,
  refusalOutcomes,
  refusalSeverity,
  times,
} from './common/repeats';
import type { Hazard, Rule } from './rule';

const LONGEST_CONTAINER_PORT_NAME = 15;

export const duplicatePortName: Rule = {
  code: 'duplicate-port-name',
  explanation: {
    finds: 'A port name used more than once in one container, one Service or one pod.',
    severity: "error in one list; warning across a pod's containers",
    harm:
      'Within one container or Service, the API server refuses the object. Across the containers of a pod it only ' +
      'warns: whatever looks the name up in the pod can reach just one of the two ports.',
    remedy: 'Rename one port, together with the probes and Services that mean it.',
    example: 'ports:\n  - name: http\n    containerPort: 80\n  - name: http\n    containerPort: 8080',
  },
  *check({ lists }) {
    const services = lists.filter((list) => list.entryType === 'ServicePort').map((list) => [list]);
    for (const scope of [...services, ...listsByPod(lists, 'ContainerPort')]) {
      for (const list of scope) {
        for (const repeat of eachRepeat(entriesOf([list]), ({ entry }) => portName(entry))) {
          const holder = list.entryType === 'ServicePort' ? 'this Service' : holderOf(list);
          const clash = describeNameClash(scope, repeat.earlier, repeat.later);
          yield {
            ...clash,
            severity: refusalSeverity(list.keys),
            message: () =>
              `The port name ${quoted(clash.key)} is used ${times(repeat)} in ${holder}. ${describeRefusal(list.keys, repeat, 'rename one')}`,
            outcomes: refusalOutcomes(list.keys),
          };
        }
      }
      for (const repeat of eachRepeat(entriesOf(scope), ({ entry }) => portName(entry))) {
        const { earlier, later } = repeat;
        if (earlier.list === later.list) continue;
        const clash = describeNameClash(scope, earlier, later);
        yield {
          ...clash,
          severity: 'warning',
          message: () =>
            `The port name ${quoted(clash.key)} is used in ${holderOf(earlier.list)} and in ${holderOf(later.list)}. ` +
            'A Service that names it can reach only one of them; rename one.',
          outcomes: everywhere(`Stores ${bothOrAll(repeat)}${later.list.keys.isEmbedded ? '' : ', with a warning'}`),
        };
      }
    }
  },
};

function describeNameClash(
  scope: readonly KeyedList[],
  earlier: ListedEntry,
  later: ListedEntry,
): Pick<Hazard, 'at' | 'earlier' | 'list' | 'key' | 'fixes'> {
  const name = portName(later.entry) ?? '';
  const at = placeOfField(later.entry.node, 'name');
  return {
    at,
    earlier: placeOfField(earlier.entry.node, 'name'),
    list: later.list.path,
    key: name,
    fixes: (place) => [
      () => {
        const taken = entriesOf(scope).map(({ entry }) => portName(entry));
        const longest = later.list.entryType === 'ContainerPort' ? LONGEST_CONTAINER_PORT_NAME : undefined;
        return renameFix((place === at ? later : earlier).entry, 'name', freeName(name, taken, '-', longest));
      },
    ],
  };
}
