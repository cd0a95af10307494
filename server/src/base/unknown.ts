import { createHash } from 'node:crypto';

/**
 * The text that stands for a value which is not in the repository, such as one from a Secret or a cluster. Two unknown
 * values are equal only if they have one name. List each under the `unknowns` of its deployment.
 */
export function unknownValue(name: string): string {
  return `\${${name}}`;
}

/** Whether a value holds a stand-in, or a variable that another tool has yet to fill in. */
export function holdsUnknown(value: unknown): value is string {
  return typeof value === 'string' && value.includes('${');
}

/** A number to try in the place of a stand-in: a valid port that is unlikely to be in use. */
export function portForUnknown(standIn: string): number {
  return 40_000 + (createHash('sha1').update(standIn).digest().readUInt16BE() % 20_000);
}
