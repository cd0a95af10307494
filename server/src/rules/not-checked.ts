import type { Rule } from './rule';

export const notChecked: Rule = {
  code: 'not-checked',
  explanation: {
    finds: 'A file, chart or overlay that could not be checked as it is written, at the place that failed.',
    severity: 'info',
    harm:
      'No finding there means nothing. What is broken or past a limit makes `check` exit with 2. What is only out ' +
      "of reach (a dependency that is not vendored, a remote base, another tool's template) does so with " +
      '`--strict`. Where a stand-in let the check go on, the message says which.',
    remedy: 'Follow the message, or leave the path out with `exclude`.',
  },
};
