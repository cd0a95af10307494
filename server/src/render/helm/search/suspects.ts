import type { SourceSpan } from '../../../text/span';
import { spend } from '../go/budget';
import { emptySettingsIn, type Fragment, type Line } from './lines';
import { and, conditionOf, idOfPath, not, type Guard, type Setting, type Term } from './terms';
import type { World } from './world';

/** Two lines that write one key to one list or mapping, if some values make all of `goals` true. */
export interface Suspect {
  /** Undefined where both take it from a value that is empty so far. */
  readonly key: string | undefined;
  /** Equal for suspects that would be reported on one line, with one key. */
  readonly id: string;
  readonly goals: readonly Term[];
  /** The branch that lets each line in, where there is one. */
  readonly guards: { readonly earlier?: SourceSpan; readonly later?: SourceSpan };
}

/** A dash or a key of the YAML. A line such as `- name: a` has one of each. */
interface Mark {
  /** Twice its column, and one more for a dash, which may stand right below its list's key. */
  readonly level: number;
  readonly name: string;
  readonly line: Line;
  readonly claims: Claim[];
}

/** A key that must be unique among the marks of a list or a mapping. */
interface Claim {
  readonly identity: string;
  readonly key: string | undefined;
  /** A mark below this level ends the list or the mapping. */
  readonly reach: number;
  readonly guards: readonly Guard[];
  readonly needs: readonly Setting[];
}

/** The fields that keyed lists go by. This only aims the search: the schema decides, on a real render. */
const KEY_FIELD = /^(name|containerPort|port|hostPort|nodePort|mountPath|devicePath|ip|topologyKey|type|uid)$/;
const KEY = /^["']?([^\s"'{[#][^"']*?)["']?:(?:\s+|$)/;
/** The level of a document's own keys is 0, so only they and `---` lie below this. */
const WHOLE_OBJECT = 1;
/** Marks where a key holds a value that has yet to be made up. */
const OPEN = '\0';

export function suspectsIn(start: World, lines: readonly Line[]): Suspect[] {
  const marks = marksOf(start, lines);
  const seen = new Map<string, { index: number; claim: Claim }[]>();
  const suspects: Suspect[] = [];
  for (const [index, mark] of marks.entries()) {
    for (const later of mark.claims) {
      const namesakes = seen.get(later.identity) ?? [];
      seen.set(later.identity, namesakes);
      const between: Mark[] = [];
      let cursor = index - 1;
      for (let rank = namesakes.length - 1; rank >= 0; rank--) {
        const { index: earlierIndex, claim: earlier } = namesakes[rank] as (typeof namesakes)[number];
        for (; cursor > earlierIndex && !isPrinted(between.at(-1), later); cursor--) {
          spend(0.1);
          if ((marks[cursor] as Mark).level < later.reach) between.push(marks[cursor] as Mark);
        }
        if (isPrinted(between.at(-1), later)) break;
        spend(between.length + 1);
        if (earlierIndex === index || areExclusive(earlier, later)) continue;
        if (!between.some((border) => isPrinted(border, earlier)))
          suspects.push(suspectOf(start, earlier, later, between, mark.line));
      }
      namesakes.push({ index, claim: later });
    }
  }
  return suspects;
}

function suspectOf(start: World, earlier: Claim, later: Claim, borders: readonly Mark[], line: Line): Suspect {
  const guards = [...new Set([...earlier.guards, ...later.guards])];
  const decisive = ({ guards: own }: Claim, other: Claim): SourceSpan | undefined => {
    const branches = own.filter(({ choice }) => choice.at);
    const shut = branches.findLast((guard) => !start.holds(conditionOf(guard)));
    const apart = branches.filter((guard) => !other.guards.includes(guard));
    return (shut && apart.includes(shut) ? shut : (apart.at(-1) ?? shut))?.choice.at;
  };
  return {
    key: later.key,
    id: `${line.place} ${later.identity}`,
    goals: [
      ...guards.map(conditionOf),
      ...later.needs,
      ...borders.map((border) => not(and(border.line.guards.map(conditionOf)))),
    ],
    guards: { earlier: decisive(earlier, later), later: decisive(later, earlier) },
  };
}

/** Whether a mark is printed whenever a claim is. */
function isPrinted(mark: Mark | undefined, { guards }: Claim): boolean {
  const innermost = mark?.line.guards.at(-1);
  return mark !== undefined && (!innermost || guards.includes(innermost));
}

function areExclusive(first: Claim, second: Claim): boolean {
  return first.guards.some(({ choice, side }) =>
    second.guards.some((other) => other.choice.test === choice.test && other.side !== side),
  );
}

function marksOf(start: World, lines: readonly Line[]): Mark[] {
  const marks: Mark[] = [];
  const parents: Mark[] = [];
  const add = (line: Line, level: number, name: string): Mark => {
    while ((parents.at(-1)?.level ?? -Infinity) >= level) parents.pop();
    const mark = { level, name, line, claims: [] };
    marks.push(mark);
    parents.push(mark);
    return mark;
  };
  for (const line of lines) {
    const { column, guards, block } = line;
    if (block) {
      // Whether it will hold entries or keys is not known, so it ends nothing.
      const identity = `${column} ${OPEN}${idOfPath(block.path)}`;
      const claims = [{ identity, key: undefined, reach: 2 * column, guards, needs: [block] }];
      marks.push({ level: Infinity, name: '', line, claims });
      continue;
    }
    const head = headOf(start, line);
    if (head.startsWith('---')) add(line, -1, '---');
    const dash = /^-(\s+|$)/.exec(head)?.[0] ?? '';
    if (dash) add(line, 2 * column + 1, '-');
    const name = KEY.exec(head.slice(dash.length))?.[1];
    if (name === undefined || name === '<<') continue;
    const { level, claims } = add(line, 2 * (column + dash.length), name);
    claims.push({ identity: `${level} ${name}`, key: name, reach: level, guards, needs: [] });
    const [list, item] = parents.slice(-3);
    if (list && item?.name === '-' && KEY_FIELD.test(name)) claims.push(...entryClaims(start, line, name, list, item));
  }
  return marks;
}

/** The line as far as its first colon, with the starting values. */
function headOf(start: World, line: Line): string {
  let head = '';
  for (const { content } of printedAtStart(start, line)) {
    head += typeof content === 'string' ? content : start.textOf(content);
    if (head.includes(':')) break;
  }
  return head;
}

function* printedAtStart(start: World, line: Line): Generator<Fragment> {
  for (const fragment of line.fragments) {
    const own = fragment.guards.filter((guard) => !line.guards.includes(guard));
    if (own.every(({ choice, side }) => start.holds(choice.test) === side)) yield fragment;
  }
}

/** One claim for the key that the line has at first, and one for each branch within the line. */
function entryClaims(start: World, line: Line, field: string, list: Mark, item: Mark): Claim[] {
  // Ports and containers must differ across a whole pod.
  const isPodWide =
    /^(containerPort|hostPort)$/.test(field) || (field === 'name' && /^ports$|ontainers$/.test(list.name));
  const scope = isPodWide ? list.name.replace('initC', 'c') : item.level;
  const usual = [...printedAtStart(start, line)];
  const others = line.fragments
    .filter((fragment) => !usual.includes(fragment))
    .map(({ guards }) => line.fragments.filter((each) => each.guards.every((guard) => guards.includes(guard))));
  return [usual, ...others].flatMap((fragments) => {
    const needs = fragments.flatMap(({ content }) =>
      typeof content === 'string' ? [] : emptySettingsIn(start, content),
    );
    const text = fragments
      .map(({ content }) => (typeof content === 'string' ? content : start.textOf(content)))
      .join('');
    const key = text.slice(text.indexOf(':') + 1).replace(/\s#.*|["'\s]/g, '');
    if (key === '' && needs.length === 0) return [];
    return {
      identity: [scope, field, key, ...needs.map(({ path }) => idOfPath(path))].join(OPEN),
      key: needs.length > 0 ? undefined : key,
      reach: isPodWide ? WHOLE_OBJECT : item.level,
      guards: [...new Set(fragments.flatMap(({ guards }) => guards))],
      needs,
    };
  });
}
