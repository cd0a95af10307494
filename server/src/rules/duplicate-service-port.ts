import { eachRepeat } from '../kube/lists';
import { protocolOf } from '../kube/pod';
import { repeatedPortFixes } from './common/port-fixes';
import { repeatHazard, times } from './common/repeats';
import type { Rule } from './rule';

export const duplicateServicePort: Rule = {
  code: 'duplicate-service-port',
  explanation: {
    finds: 'A port and protocol that one Service lists more than once.',
    severity: 'error',
    harm:
      'The API server refuses to create the Service. As a client-side update it can pass: the second entry is ' +
      'dropped, its `targetPort` can land on the first, and the next fresh install fails.',
    remedy: 'Keep one entry, or give the other its own port. Two ports may share a `targetPort`.',
    example: 'ports:\n  - name: web\n    port: 80\n  - name: admin\n    port: 80\n    targetPort: 8080',
  },
  *check({ lists, deploy }) {
    for (const list of lists) {
      if (list.entryType !== 'ServicePort') continue;
      for (const repeat of eachRepeat(list.entries, (entry) => entry.identity)) {
        const { later } = repeat;
        yield {
          ...repeatHazard(list, deploy, repeat),
          message: () =>
            `Port ${later.key}/${protocolOf(later)} is listed ${times(repeat)} in this Service. ` +
            'The API server refuses to create it; keep one, or renumber one.',
          fixes: (at) => repeatedPortFixes(list, () => list.entries, repeat, at),
        };
      }
    }
  },
};
