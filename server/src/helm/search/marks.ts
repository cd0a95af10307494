import type { SchemaTable, Shape } from '../../kube/shape';
import { spend } from '../go/budget';
import type { TermContext } from './calls';
import { emptySettingsIn, type Fragment, type Line } from './lines';
import { areExclusive, idOfPath, type TermGuard, type Setting } from './terms';
import type { World } from './world';

/** A dash or a key of the YAML. A line such as `- name: a` has one of each. */
export interface Mark {
  /** Twice its column, and one more for a dash, which may stand right below its list's key. */
  readonly level: number;
  readonly name: string;
  readonly line: Line;
  readonly claims: Claim[];
}

/** A key that must be unique in a list or a mapping. */
export interface Claim {
  readonly identity: string;
  /** Undefined where it comes from `needs`. */
  readonly key: string | undefined;
  /** A mark below this level ends the list or the mapping. */
  readonly reach: number;
  readonly guards: readonly TermGuard[];
  /** The values that it is made from, and that are empty so far. */
  readonly needs: readonly Setting[];
}

/** The fields that lists are matched by. This only aims the search: the rules decide, on a real render. */
const KEY_FIELD = /^(name|containerPort|port|hostPort|nodePort|mountPath|devicePath|ip|topologyKey)$/;
const KEY = /^["']?([^\s"'{[#][^"']*?)["']?:(?:\s+|$)/;
/** Only a document's own keys and `---` lie below this level. */
const WHOLE_OBJECT = 1;

/** The outline of the YAML that some lines make. */
export function collectMarks({ start, usage }: TermContext, table: SchemaTable, lines: readonly Line[]): Mark[] {
  const marks: Mark[] = [];
  let types = { apiVersion: [] as Line[], kind: [] as Line[] };
  for (const line of lines) {
    const { column, guards, block } = line;
    if (block) {
      // Whether it will hold entries or keys is not known, so it ends nothing.
      const identity = `${column}\0${idOfPath(block.path)}`;
      const claims: Claim[] = [{ identity, key: undefined, reach: 2 * column, guards, needs: [block] }];
      // A field that the chart also reads on its own is one of its switches.
      for (const step of usage.of(block.path).steps) {
        if (typeof step === 'string') claims.push(keyClaim(2 * column, step, guards, [usage.read(block, step)]));
      }
      marks.push({ level: Infinity, name: '', line, claims });
      continue;
    }
    const head = headOf(start, line);
    if (head.startsWith('---')) {
      marks.push({ level: -1, name: '---', line, claims: [] });
      types = { apiVersion: [], kind: [] };
    }
    const dash = /^-(\s+|$)/.exec(head)?.[0] ?? '';
    if (dash)
      marks.push({
        level: 2 * column + 1,
        name: '-',
        line,
        claims: head[dash.length] === '{' ? flowClaims(start, line) : [],
      });
    const name = KEY.exec(head.slice(dash.length))?.[1];
    if (name === undefined || name === '<<') continue;
    const level = 2 * (column + dash.length);
    const claims = [keyClaim(level, name, guards, [])];
    marks.push({ level, name, line, claims });
    if (level === 0 && (name === 'apiVersion' || name === 'kind')) types[name].push(line);
    if (!KEY_FIELD.test(name)) continue;
    const [item, list, ...outer] = ancestorsOfLast(marks);
    if (list && item?.name === '-' && isKey(shapesOf(start, table, types), [list, ...outer].reverse(), name))
      claims.push(...entryClaims(start, line, name, list, item));
  }
  return marks;
}

function keyClaim(level: number, key: string, guards: readonly TermGuard[], needs: readonly Setting[]): Claim {
  return { identity: `${level} ${key}`, key, reach: level, guards, needs };
}

/** Innermost first, and none unless the mark is a field of a list's entry. */
function ancestorsOfLast(marks: readonly Mark[]): Mark[] {
  const ancestors: Mark[] = [];
  const last = marks.at(-1) as Mark;
  for (let index = marks.length - 2, { level } = last; index >= 0 && level > 0; index--) {
    spend(0.05);
    const mark = marks[index] as Mark;
    if (mark.level >= level || areExclusive(mark.line.guards, last.line.guards)) continue;
    if (ancestors.length === 0 && mark.name !== '-') break;
    ancestors.push(mark);
    level = mark.level;
  }
  return ancestors;
}

/** The shape of each type that a document can have. Undefined where one of them is not built in. */
function shapesOf(start: World, table: SchemaTable, types: Record<'apiVersion' | 'kind', Line[]>): Shape[] | undefined {
  const valuesOf = (lines: readonly Line[]): string[] =>
    lines.flatMap((line) => variantsOf(start, line)).map((fragments) => valueOf(start, fragments));
  const kinds = valuesOf(types.kind);
  const versions = valuesOf(types.apiVersion);
  const schemas = kinds.map((kind) =>
    versions.map((version) => table(version, kind)).find(({ isCustom }) => !isCustom),
  );
  return schemas.length > 0 && schemas.every((each) => each !== undefined)
    ? schemas.map(({ shape }) => shape)
    : undefined;
}

/** Any list of a custom resource may be keyed. */
function isKey(shapes: readonly Shape[] | undefined, path: readonly Mark[], field: string): boolean {
  const step = (shape: Shape | undefined, { name }: Mark): Shape | undefined =>
    name === '-' ? shape?.items : shape?.fields?.get(name);
  return (
    shapes?.some((root) => {
      const keys = path.reduce(step, root)?.keys;
      return keys && (keys.mapKeys.includes(field) || path.at(-1)?.name === 'ports');
    }) ?? true
  );
}

function entryClaims(start: World, line: Line, field: string, list: Mark, item: Mark): Claim[] {
  // Ports and containers must differ across a whole pod.
  const isPodWide =
    /^(containerPort|hostPort)$/.test(field) || (field === 'name' && /^ports$|ontainers$/.test(list.name));
  const scope = isPodWide ? list.name.replace('initC', 'c') : item.level;
  return variantsOf(start, line).flatMap((fragments) => {
    const needs = fragments.flatMap(({ content }) =>
      typeof content === 'string' ? [] : emptySettingsIn(start, content),
    );
    const key = valueOf(start, fragments);
    if (needs.length === 0 && (key === '' || key === 'null')) return [];
    return {
      identity: [scope, field, key, ...needs.map(({ path }) => idOfPath(path))].join('\0'),
      key: needs.length > 0 ? undefined : key,
      reach: isPodWide ? WHOLE_OBJECT : item.level,
      guards: [...new Set(fragments.flatMap(({ guards }) => guards))],
      needs,
    };
  });
}

/** For an entry such as `- { name: a, value: b }`. */
function flowClaims(start: World, line: Line): Claim[] {
  const { column, guards, fragments } = line;
  const text = fragments.map((each) => (isPrintedAtStart(start, line, each) ? textOf(start, each) : '')).join('');
  const ownFields = text.slice(text.indexOf('{') + 1).replace(/\{.*?\}/g, '');
  return [...ownFields.matchAll(/(\w+)["']?: *["']?([^,}"']+)/g)].flatMap(([, field = '', value = '']) => {
    const [reach, key] = [2 * column + 1, value.trim()];
    return KEY_FIELD.test(field) ? { identity: [reach, field, key].join('\0'), key, reach, guards, needs: [] } : [];
  });
}

/** The line as the starting values print it, and as each branch within it does. */
function variantsOf(start: World, line: Line): Fragment[][] {
  const usual = line.fragments.filter((fragment) => isPrintedAtStart(start, line, fragment));
  const others = line.fragments
    .filter((fragment) => !usual.includes(fragment))
    .map(({ guards }) => line.fragments.filter((each) => each.guards.every((guard) => guards.includes(guard))));
  return [usual, ...others];
}

function isPrintedAtStart(start: World, line: Line, { guards }: Fragment): boolean {
  return guards.every((guard) => line.guards.includes(guard) || start.holds(guard.choice.test) === guard.side);
}

/** The line as far as its first colon. Its value may be costly, and is seldom needed. */
function headOf(start: World, line: Line): string {
  let head = '';
  for (const fragment of line.fragments) {
    if (isPrintedAtStart(start, line, fragment)) head += textOf(start, fragment);
    if (head.includes(':')) break;
  }
  return head;
}

function valueOf(start: World, fragments: readonly Fragment[]): string {
  const text = fragments.map((fragment) => textOf(start, fragment)).join('');
  return text
    .slice(text.indexOf(':') + 1)
    .replace(/\s#.*|["']/g, '')
    .trim();
}

function textOf(start: World, { content }: Fragment): string {
  return typeof content === 'string' ? content : start.textOf(content);
}
