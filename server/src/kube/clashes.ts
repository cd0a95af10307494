import { dataAt, isMap, textAt, type Data, type DataMap, type ScalarValue } from './data';
import { EXCLUSIVE_GROUPS, type ExclusiveGroup, type Member } from './exclusive-groups';

/** Field names and list indexes, from the top of an object. */
export type Steps = readonly (string | number)[];

/** Two or more fields that exclude each other. */
export interface Clash {
  /** The mapping that holds them. */
  readonly steps: Steps;
  readonly fields: readonly ClashingField[];
}

export interface ClashingField {
  readonly name: string;
  /** Its name, with its value where only that value clashes: `type: Recreate`. Such a value is never the user's own text. */
  readonly label: string;
  /** Undefined for a default that the server fills in. */
  readonly steps: Steps | undefined;
  /** True where a null only brings the server's default back. */
  readonly hasDefault: boolean;
  /** A value that counts as not set, such as `''`, where the field has one. */
  readonly blank: ScalarValue | undefined;
}

interface Found {
  readonly data: Data;
  readonly steps: Steps;
}

export function hasExclusiveFields({ apiVersion, kind }: { apiVersion: string; kind: string }): boolean {
  return EXCLUSIVE_GROUPS.has(`${apiVersion} ${kind}`);
}

/** Each place where an object has fields that the API server refuses together. */
export function findClashes(object: DataMap): Clash[] {
  const groups = EXCLUSIVE_GROUPS.get(`${textAt(object, 'apiVersion')} ${textAt(object, 'kind')}`) ?? [];
  const clashes: Clash[] = [];
  for (const group of groups) {
    for (const holder of follow({ data: object, steps: [] }, group.at).flatMap(entriesOrSelf)) {
      if (!isMap(holder.data) || isDeletion(holder.data)) continue;
      const fields = group.members.flatMap((member) => findMember(group, holder, member) ?? []);
      if (fields.length > 1 && !group.isExempt?.(holder.data, object)) clashes.push({ steps: holder.steps, fields });
    }
  }
  return clashes;
}

/** `spec.containers[0].env` */
export function spellSteps(steps: Steps): string {
  const spelled = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return spelled.replace(/^\./, '');
}

function findMember(group: ExclusiveGroup, holder: Found, member: Member): ClashingField | undefined {
  const { path, values, byDefault } = member;
  const written = follow(holder, path).filter(({ data }) => data !== null && !(values && data === ''));
  const candidates = written.length > 0 || byDefault === undefined ? written : [{ data: byDefault, steps: undefined }];
  const found = candidates.find(({ data }) => (values ? values.some((each) => each === data) : isSet(group, data)));
  if (!found) return undefined;
  const name = path.slice(path.lastIndexOf('.') + 1);
  return {
    name,
    label: values || !found.steps ? `${name}: ${String(found.data)}` : name,
    steps: found.steps,
    hasDefault: byDefault !== undefined,
    blank: values ? undefined : group.blanks?.find((blank) => typeof blank === typeof found.data),
  };
}

/** A variable that another tool has yet to fill in may turn out to be nothing. */
const PLACEHOLDER = /^(\$\{.*\}|\$\w+|\{\{.*\}\})%?$/s;

function isSet({ blanks = [] }: ExclusiveGroup, data: Data): boolean {
  if (isMap(data)) return !isDeletion(data);
  if (Array.isArray(data)) return data.length > 0;
  return !blanks.includes(data) && !PLACEHOLDER.test(String(data));
}

/** In a strategic merge patch, this takes the mapping out. */
function isDeletion(map: DataMap): boolean {
  return map.$patch === 'delete';
}

const stepsByPath = new Map<string, string[][]>();

function follow(start: Found, path: string): Found[] {
  let steps = stepsByPath.get(path);
  if (!steps) stepsByPath.set(path, (steps = path.split('.').map((step) => step.split('|'))));
  let reached = [start];
  for (const names of steps) {
    const next: Found[] = [];
    for (const holder of reached) {
      for (const entry of entriesOrSelf(holder)) {
        for (const name of names) {
          const data = dataAt(entry.data, name);
          if (data !== undefined) next.push({ data, steps: [...entry.steps, name] });
        }
      }
    }
    reached = next;
  }
  return reached;
}

function entriesOrSelf(found: Found): Found[] {
  const { data, steps } = found;
  return Array.isArray(data) ? data.map((entry, index) => ({ data: entry, steps: [...steps, index] })) : [found];
}
