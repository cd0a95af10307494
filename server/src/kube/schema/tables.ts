/* eslint-disable @typescript-eslint/no-require-imports -- rules are synchronous, so they cannot wait for `import()` */

// The larger tables are files of their own in the build, and are read when they are first needed.
import { readFieldTable, type FieldTable, type FieldTableData } from './fields';
import type { Outline } from './outline';

let fields: FieldTable | undefined;
let catalog: ReadonlyMap<string, Outline> | undefined;

export function loadFieldTable(): FieldTable {
  return (fields ??= readFieldTable(require('./fields.json') as FieldTableData));
}

/** The keyed lists of a kind in datreeio/CRDs-catalog. */
export function findInCatalog(apiVersion: string, kind: string): Outline | undefined {
  catalog ??= new Map(
    Object.entries((require('./catalog.json') as { kinds: Record<string, Outline> }).kinds).flatMap(
      ([names, outline]) => names.split(' ').map((name) => [name, outline] as const),
    ),
  );
  return catalog.get(`${apiVersion}/${kind.toLowerCase()}`);
}
