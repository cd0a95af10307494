import { quoted } from '../base/quote';
import type { Pair } from '../syntax/yaml/tree';
import type { Hazard, Rule } from './rule';

export const unreadValue: Rule = {
  code: 'unread-value',
  explanation: {
    finds: "A key in values that the chart's defaults, schema and templates never mention.",
    severity: 'info',
    harm:
      'Helm accepts it without a word, and all that it holds is lost: `extraEnvs` adds no variable to a chart that ' +
      'reads `extraEnv`. A key is reported only if no template comes to read it, in a branch that is off either, and ' +
      'the render is the same without it. Keys among which a template chooses, globals, anchors, the values of a ' +
      'dependency that is not here, and files or patches that serve other charts too are left alone.',
    remedy:
      'Use the name that the chart reads, or remove the key. After a new chart version, look for a renamed value.',
  },
};

/** `path` leads to the key. `meant` is a name that the chart has in its place, and `siblings` are written beside it. */
export function describeUnreadValue(
  chart: string,
  path: string,
  { key }: Pair,
  meant: string | undefined,
  siblings: readonly string[],
): Hazard {
  const step = meant === undefined ? 'Correct or remove it.' : `Did you mean ${quoted(meant)}?`;
  const intents = meant !== undefined &&
    !siblings.includes(meant) &&
    key.kind === 'scalar' && [{ do: 'set' as const, scalar: key, value: meant }];
  return {
    at: key,
    severity: 'info',
    list: 'values',
    key: path,
    message: () => `Chart ${quoted(chart)} never reads ${quoted(path)}, so it has no effect. ${step}`,
    fixes: intents ? () => [{ title: `Rename to ${quoted(meant)}`, intents }] : undefined,
  };
}
