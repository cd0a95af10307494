import type { Rule } from './rule';

export const duplicateWhenEnabled: Rule = {
  code: 'duplicate-when-enabled',
  explanation: {
    finds: "A repeat that a chart's own switches can produce, though none of its values files does.",
    severity: 'info',
    harm:
      'Each switch is fine alone, so the chart passes its tests. The first user who sets both gets a duplicate that ' +
      'they did not write. A full render with the values in the message confirms every finding.',
    remedy:
      'Write the entry once, from both switches, or `fail` on the combination. Save the values under `ci/`, so that ' +
      'the fix stays tested; after a `fail`, delete that file again. Setting the rule to `off` skips the search.',
  },
};
