import type { Rule } from './rule';

export const unknownField: Rule = {
  code: 'unknown-field',
  explanation: {
    finds: 'A field of a built-in kind that belongs one level up or down, or is a near miss of a real name.',
    severity: 'warning; error for `server-side`',
    harm: 'kubectl and server-side apply refuse the object. Helm 3 warns, and stores it without the field.',
    remedy: 'Move the field, or correct its name.',
  },
};
