import { choice, NOTHING, type Term } from './terms';

const NEW_LINE: Term = { kind: 'literal', text: '\n', place: '' };

/**
 * `toYaml` of a list that the template builds with `append` or `concat`, as what it prints for each addition, so that
 * each has its own guard. Undefined for any other list.
 */
export function additionsOf(list: Term): Term | undefined {
  const operands = operandsOf(list);
  if (operands) return printedLists(operands);
  if (list.kind !== 'choice') return undefined;
  // This is `$list = append $list …` inside an `if`.
  const [earlier, ...added] = operandsOf(list.ifTrue) ?? [];
  if (earlier !== list.ifFalse) return undefined;
  return { kind: 'sequence', parts: [printedLists([earlier]), choice(list.test, printedLists(added), NOTHING)] };
}

/** The lists that a call joins. */
function operandsOf(term: Term): readonly Term[] | undefined {
  if (term.kind !== 'call') return undefined;
  const [list = NOTHING, ...items] = term.args;
  if (/^(append|mustAppend|push)$/.test(term.name)) return [list, { kind: 'call', name: 'list', args: items }];
  return term.name === 'concat' ? term.args : undefined;
}

function printedLists(lists: readonly Term[]): Term {
  return {
    kind: 'sequence',
    parts: lists.flatMap((list) => [{ kind: 'call', name: 'toYaml', args: [list] }, NEW_LINE]),
  };
}
