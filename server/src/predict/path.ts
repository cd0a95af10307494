import { spellSteps, type Steps } from '../kube/clashes';
import { dataAt, listAt, textAt, type Data } from '../kube/data';

/** A place in an object, from the innermost step outwards. The root is undefined. */
export type ObjectPath = { readonly parent: ObjectPath; readonly step: string | EntryStep } | undefined;

/** Every built-in entry that holds lists of its own is keyed by `name`. */
interface EntryStep {
  readonly index: number;
  readonly name?: string;
}

export function fieldPath(parent: ObjectPath, ...names: readonly string[]): ObjectPath {
  return names.reduce<ObjectPath>((path, step) => ({ parent: path, step }), parent);
}

export function entryPath(parent: ObjectPath, index: number, name?: string): ObjectPath {
  return { parent, step: { index, name } };
}

/** `spec.containers[0].env`. With a manifest, each named entry gets the index that it has there. */
export function spell(path: ObjectPath, manifest?: Data): string {
  return spellSteps(follow(path, manifest).steps);
}

/** The steps to a place in a manifest, and what the manifest has there. */
export function follow(path: ObjectPath, manifest: Data | undefined): { steps: Steps; data: Data | undefined } {
  const steps: (string | EntryStep)[] = [];
  for (let at = path; at; at = at.parent) steps.push(at.step);
  const taken: (string | number)[] = [];
  let data = manifest;
  for (const step of steps.reverse()) {
    if (typeof step === 'string') {
      taken.push(step);
      data = dataAt(data, step);
    } else {
      const entries = listAt(data);
      const isNamed = (entry: Data | undefined): boolean => textAt(entry, 'name') === step.name;
      const found = isNamed(entries[step.index]) ? step.index : entries.findIndex(isNamed);
      const index = found < 0 ? step.index : found;
      taken.push(index);
      data = entries[index];
    }
  }
  return { steps: taken, data };
}
