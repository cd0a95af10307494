import { inMegabytes, LIMITS } from '../../base/limits';
import { Failure } from './failure';

const CHARACTERS_PER_STEP = 32;
/** To print or to parse one node. */
export const STEPS_PER_YAML_NODE = 6;

/** A render is synchronous, so one counter serves every function that it calls. */
let stepsLeft = Infinity;

/** Runs `work` with a budget of steps, which is by default that of one render. */
export function withBudget<Result>(work: () => Result, steps: number = LIMITS.renderSteps): Result {
  const outer = stepsLeft;
  stepsLeft = steps;
  try {
    return work();
  } finally {
    stepsLeft = outer;
  }
}

/** Lets the other templates run after one has used up the budget. */
export function grantSteps(steps: number): void {
  stepsLeft = Math.max(stepsLeft, steps);
}

export function remainingSteps(): number {
  return stepsLeft;
}

export function isOverBudget(): boolean {
  return stepsLeft < 0;
}

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) {
    throw new Failure(`it takes more than the limit of ${LIMITS.renderSteps.toLocaleString('en')} steps`, 'limit');
  }
}

/** Pays for a string, before it is built where it could be huge. */
export function spendOnText(length: number): void {
  checkTextLength(length);
  spend(length / CHARACTERS_PER_STEP);
}

export function checkTextLength(length: number): void {
  if (length > LIMITS.renderedBytes) {
    throw new Failure(`its output is larger than the limit of ${inMegabytes(LIMITS.renderedBytes)}`, 'limit');
  }
}

/** Pays for one node of a walk through a value, which may contain itself. */
export function spendOnNode(depth: number, steps = 1): void {
  spend(steps);
  if (depth > LIMITS.nestingLevels) {
    throw new Failure(`a value is nested deeper than the limit of ${LIMITS.nestingLevels} levels`, 'limit');
  }
}

/** Pays for parsing YAML, which takes time and memory for each line and each item in brackets. */
export function spendOnYaml(text: string): void {
  for (const mark of ['\n', ',', '- ']) {
    for (let offset = 0; (offset = text.indexOf(mark, offset) + 1) > 0;) spend(STEPS_PER_YAML_NODE);
  }
}
