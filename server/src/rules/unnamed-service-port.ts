import { portName, protocolOf } from '../kube/pod';
import { scalarAt } from '../syntax/yaml/tree';
import { quoted } from '../base/quote';
import { freeName, invent } from './common/fixes';
import { refusalOutcomes } from './common/repeats';
import type { Rule } from './rule';

export const unnamedServicePort: Rule = {
  code: 'unnamed-service-port',
  explanation: {
    finds: 'A port with no name in a Service that has several ports.',
    severity: 'error',
    harm: 'The API server refuses the Service. It often happens when a second port or protocol is added to the first.',
    remedy: 'Name every port. If the Service has an assigned `nodePort` and you deploy by replacing, pin it first.',
    example: 'ports:\n  - port: 80\n  - name: admin\n    port: 81',
  },
  *check({ lists }) {
    for (const list of lists) {
      if (list.entryType !== 'ServicePort' || list.entries.length < 2) continue;
      for (const entry of list.entries) {
        if ((scalarAt(entry.node, 'name') ?? '') !== '') continue;
        yield {
          at: entry.keyNode,
          severity: 'error',
          list: list.path,
          key: entry.key,
          message: () =>
            `Port ${entry.key}/${protocolOf(entry)} has no name, and this Service has several ports. ` +
            'The API server refuses this; name each port.',
          outcomes: refusalOutcomes(list.keys),
          fixes: () => [
            () => {
              const taken = list.entries.map(portName);
              const wanted = `${protocolOf(entry).toLowerCase()}-${entry.key}`;
              const name = taken.includes(wanted) ? freeName(wanted, taken) : wanted;
              return { title: `Name the port ${quoted(name)}`, intents: invent(entry, 'name', name) };
            },
          ],
        };
      }
    }
  },
};
