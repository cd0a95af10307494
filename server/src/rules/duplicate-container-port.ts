import { eachRepeat } from '../kube/lists';
import { entriesOf, listsByPod, numberAt, protocolOf } from '../kube/pod';
import { scalarAt } from '../syntax/yaml/tree';
import { repeatedPortFixes } from './common/port-fixes';
import { describeConsequence, holderOf, repeatHazard, times } from './common/repeats';
import type { Rule } from './rule';

export const duplicateContainerPort: Rule = {
  code: 'duplicate-container-port',
  explanation: {
    finds: 'A port number and protocol that one container lists more than once, whatever the names and host ports.',
    severity: "warning; error for `server-side`, and in a Pod on the host's network",
    harm:
      'Deploy tools find ports by number, not by name. ' +
      'Server-side apply, which Helm 4 uses for the releases that it installs, refuses the object. ' +
      '`kubectl apply` and Helm 3 accept it, then delete both entries when you remove or renumber one.',
    remedy:
      'Keep one entry, and let Services and probes use its name. To reach one port through two host ports, listen ' +
      'on a second number, or put a Service in front.',
    example: 'ports:\n  - name: grpc\n    containerPort: 8080\n  - name: metrics\n    containerPort: 8080',
  },
  *check({ resource, lists, deploy }) {
    for (const podLists of listsByPod(lists, 'ContainerPort')) {
      for (const written of podLists) {
        // In a Pod on the host's network, each port also becomes a host port, and those must differ.
        const isOnHost = resource.kind === 'Pod' && scalarAt(written.pod, 'hostNetwork') === true;
        for (const repeat of eachRepeat(written.entries, (entry) => entry.identity)) {
          const { earlier, later } = repeat;
          const isSameAddress = scalarAt(earlier.node, 'hostIP') === scalarAt(later.node, 'hostIP');
          const [first, second] = [numberAt(earlier, 'hostPort'), numberAt(later, 'hostPort')];
          const isRefused = isSameAddress && (isOnHost || (first !== undefined && first === second));
          const list = isRefused ? { ...written, keys: { ...written.keys, repeatRefusedBy: 'all' as const } } : written;
          const hostPorts =
            first && second && first !== second ? ', and its host port is not part of the merge key' : '';
          yield {
            ...repeatHazard(list, deploy, repeat),
            message: () =>
              `Port ${later.key}/${protocolOf(later)} is listed ${times(repeat)} in ${holderOf(list)}${hostPorts}. ` +
              describeConsequence(list.keys, deploy, repeat),
            fixes: (at) => repeatedPortFixes(list, () => entriesOf(podLists).map(({ entry }) => entry), repeat, at),
          };
        }
      }
    }
  },
};
