import type { Rule } from './rule';

export const notChecked: Rule = {
  code: 'not-checked',
  explanation: {
    finds: 'A file, chart or overlay that could not be checked as it is written, at the place that failed.',
    severity: 'info',
    harm:
      'It may hold repeats that were not found. What is broken or past a limit makes `check` exit with 2. What is ' +
      "only not available (a dependency that is not vendored, a remote base, another tool's template) does so with " +
      '`--strict`. Where a substitute let the check go on, the message says which.',
    remedy:
      'Follow the message. To accept that a deployment is not checked, write `# mergelint: ignore not-checked` above ' +
      'its declaration: it stays listed, and no longer fails `--strict`. To leave a path out, use `exclude`.',
  },
};
