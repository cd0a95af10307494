import type { Intent } from '../syntax/yaml/intent';
import type { Data, Mapping } from '../syntax/yaml/tree';

/** Sets a value below a mapping, and makes the mappings on the way that are missing. Undefined where a list is in the way. */
export function setPathIntent(
  mapping: Mapping,
  [name = '', ...rest]: readonly string[],
  value: string | number | boolean,
): Intent[] | undefined {
  const present = mapping.written.findLast((pair) => pair.name === name)?.value;
  if (!present) {
    // A key of its own would hide all that `<<` brings under that name.
    if (rest.length > 0 && mapping.pairs.some((pair) => pair.name === name)) return undefined;
    return [
      { do: 'insert-pair', mapping, name, value: rest.reduceRight((inner: Data, key) => ({ [key]: inner }), value) },
    ];
  }
  if (present.kind === 'mapping' && rest.length > 0) return setPathIntent(present, rest, value);
  return present.kind === 'scalar' && rest.length === 0 ? [{ do: 'set', scalar: present, value }] : undefined;
}
