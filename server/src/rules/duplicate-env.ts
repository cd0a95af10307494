import { variableUses } from '../kube/variables';
import { isSameData } from '../syntax/yaml/compare';
import type { YamlNode } from '../syntax/yaml/tree';
import { quoted } from '../base/quote';
import { envRepeats, valueOf, type EnvRepeat } from './common/env';
import { freeName, hidesValues, removal, renameFix, sidesOf } from './common/fixes';
import { describeConsequence, holderOf, repeatHazard, times } from './common/repeats';
import type { Fix, InventedFix, Rule } from './rule';

export const duplicateEnv: Rule = {
  code: 'duplicate-env',
  explanation: {
    finds: 'An environment variable that one container lists more than once.',
    severity: 'warning; error for `server-side`',
    harm:
      'The last entry wins, but deploy tools find entries by `name`. ' +
      'Server-side apply, which Helm 4 uses for the releases that it installs, refuses the object. ' +
      '`kubectl apply` and Helm 3 accept it, then delete both entries when you remove one, put an edit of the second ' +
      'into the first, and never store a second entry that you add later.',
    remedy:
      'Keep one entry, or rename one. If a chart writes the variable and your values add it again, set the value ' +
      'that the chart reads instead.',
    example: 'env:\n  - name: MODE\n    value: fast\n  - name: MODE\n    value: safe',
  },
  *check({ lists, deploy }) {
    for (const repeat of envRepeats(lists)) {
      if (repeat.isExtension) continue;
      const { list, earlier, later, group } = repeat;
      const winner = group.at(-1) ?? later;
      yield {
        ...repeatHazard(list, deploy, repeat),
        message: ({ where }) =>
          `${quoted(later.key)} is set ${times(repeat)} in ${holderOf(list)}` +
          `${list.keys.isEmbedded ? '' : `; ${where(winner.keyNode)} wins`}. ${describeConsequence(list.keys, deploy, repeat)}`,
        unused: repeat.isReadBetween || list.keys.isEmbedded ? undefined : { from: earlier.node, to: earlier.node },
        fixes: (at) => fixesFor(repeat, at),
      };
    }
  },
};

function* fixesFor(repeat: EnvRepeat, at: YamlNode): Generator<Fix | InventedFix> {
  const { list, earlier, later } = repeat;
  const [own] = sidesOf(repeat, at);
  // Equal text can still expand differently further down the list.
  const isCopy =
    !hidesValues(repeat) && isSameData(earlier.node, later.node) && variableUses(valueOf(later) ?? '').length === 0;
  if (isCopy && own === later) {
    yield { title: 'Remove this copy, which has no effect', intents: [removal(list, later)], isAutomatic: true };
  } else if (!repeat.isReadBetween && !list.keys.isEmbedded && !hidesValues(repeat)) {
    const title = `Remove ${own === earlier ? 'this' : 'the earlier'} entry, which has no effect`;
    yield { title, intents: [removal(list, earlier)], isAutomatic: true };
  }
  yield () => {
    const taken = list.entries.map(({ key }) => key);
    return renameFix(own, 'name', freeName(own.key, taken, '_', Infinity));
  };
  if (own === later && !isCopy) {
    yield { title: 'Remove this entry, so that the earlier one applies', intents: [removal(list, later)] };
  }
}
