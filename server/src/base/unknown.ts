/**
 * The text that stands for a value which is not in the repository, such as one from a Secret or a cluster. Two unknown
 * values are equal only if they have one name. List each under the `unknowns` of its deployment.
 */
export function unknownValue(name: string): string {
  return `\${${name}}`;
}
