import type { Deploy } from '../kube/deploy';
import { replaceVariable, variableUses } from '../kube/variables';
import type { Intent } from '../syntax/yaml/intent';
import { fieldOf } from '../syntax/yaml/tree';
import { countWhile } from '../base/order';
import { quoted } from '../base/quote';
import { envRepeats, valueOf, type EnvRepeat } from './common/env';
import { freeName, hidesValues, invent, removal } from './common/fixes';
import { describeConsequence, holderOf, repeatHazard, times } from './common/repeats';
import type { Fix, Rule } from './rule';

export const envExtendsItself: Rule = {
  code: 'env-extends-itself',
  explanation: {
    finds: 'An environment variable listed again with a value that uses `$(NAME)` to build on the earlier one.',
    severity: 'warning; error for `server-side`',
    harm:
      'Both entries are needed, and the API server gives no warning, but they share a merge key. ' +
      'Server-side apply, which Helm 4 uses for the releases that it installs, refuses the object. ' +
      '`kubectl apply` and Helm 3 put an edit of the second entry into the first. Any ' +
      'kustomize patch on the object keeps only the second.',
    remedy: 'Combine the two values into one entry, or give the first its own name and refer to that.',
    example: 'env:\n  - name: FLAGS\n    value: -a\n  - name: FLAGS\n    value: $(FLAGS) -b',
  },
  *check({ lists, deploy }) {
    for (const repeat of envRepeats(lists)) {
      if (!repeat.isExtension) continue;
      const { list, earlier, later } = repeat;
      yield {
        ...repeatHazard(list, deploy, repeat),
        message: ({ where }) =>
          `${quoted(later.key)} extends its own value from ${where(earlier.keyNode)}, so ${holderOf(list)} lists it ${times(repeat)}. ` +
          (list.keys.isEmbedded
            ? describeConsequence(list.keys, deploy, repeat)
            : CONSEQUENCES[deploy.method ?? 'unknown']),
        fixes: () => [...(hidesValues(repeat) ? [] : combineFix(repeat)), () => renameBaseFix(repeat)],
      };
    }
  },
};

const CONSEQUENCES: Record<NonNullable<Deploy['method']> | 'unknown', string> = {
  unknown:
    'Server-side apply refuses this, and `kubectl apply` puts an edit of a later entry into the first; combine them.',
  'client-side': 'A client-side deploy puts an edit of a later entry into the first; combine them.',
  'server-side': 'Server-side apply refuses this; combine them, or rename the first.',
  replace: 'A replace stores every entry, though the name is meant to be unique; combine them.',
};

function combineFix({ list, earlier, later, isReadBetween }: EnvRepeat): Fix[] {
  const [base, scalar] = [valueOf(earlier), fieldOf(later.node, 'value')];
  if (base === undefined || scalar?.kind !== 'scalar' || isReadBetween) return [];
  // What the earlier value reads must not change on its way down the list, nor join the text around it.
  const reads = new Set(variableUses(base).map(({ name }) => name));
  const upTo = (end: number): number => countWhile(list.entries, ({ index }) => index < end);
  const between = list.entries.slice(upTo(earlier.index + 1), upTo(later.index));
  if (between.some(({ key }) => reads.has(key)) || /\$$|\$\([^)]*$/.test(base)) return [];
  const value = replaceVariable(String(scalar.value), later.key, base);
  const intents: Intent[] = [removal(list, earlier), { do: 'set', scalar, value }];
  return [{ title: 'Combine the two entries', intents, isAutomatic: true }];
}

function renameBaseFix({ list, earlier, later }: EnvRepeat): Fix {
  const taken = list.entries.map(({ key }) => key);
  const wanted = `${earlier.key}_BASE`;
  const name = taken.includes(wanted) ? freeName(wanted, taken, '_', Infinity) : wanted;
  const readers = list.entries.filter(({ index }) => earlier.index < index && index <= later.index);
  const redirects = readers.flatMap(({ node }): Intent[] => {
    const scalar = fieldOf(node, 'value');
    if (scalar?.kind !== 'scalar' || typeof scalar.value !== 'string') return [];
    const value = replaceVariable(scalar.value, earlier.key, `$(${name})`);
    return value === scalar.value ? [] : [{ do: 'set', scalar, value }];
  });
  // Nothing is left selected: typing over the name alone would break the references to it.
  const rename = invent(earlier, 'name', name).map((intent) => ({ ...intent, isInvented: undefined }));
  return { title: `Rename the first to ${quoted(name)}, and build on that`, intents: [...rename, ...redirects] };
}
