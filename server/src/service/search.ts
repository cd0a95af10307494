import {
  readSwitches,
  STAND_IN_PREFIX,
  type Proposal,
  type Suspect,
  type Switches,
} from '../render/helm/search/switches';
import { startOfFile } from '../text/span';
import { valuesFilesOf } from '../workspace/charts';
import type { ChartValues, SearchTarget } from '../workspace/targets';
import type { Context } from './context';
import type { Finding } from './finding';
import { notChecked } from './judge';
import { whenEnabledFinding, type Repeat } from './search-finding';
import { OutOfRenders, Trials } from './search-trials';

const MOST_RENDERS = 200;
/** A chart with many templates gets fewer renders. */
const MOST_TEMPLATE_RUNS = 6000;
/** Each refusal by the chart costs one, and so does each wrong guess at a value's shape. */
const MOST_PROPOSALS = 6;

const CUT_SHORT =
  "The search for duplicates that this chart's switches can produce reached its budget, so it may have missed some. " +
  'To check a combination that matters, put it in a values file under `ci/`.';

/** Thrown where the chart refuses the values that the search starts from, and no switch is seen to change that. */
class BadStart extends Error {}

/** The repeats that a chart's own switches can produce. The guards aim the search, and a render proves each find. */
export async function searchChart(context: Context, target: SearchTarget): Promise<Finding[]> {
  const { chart, valuesFiles, set } = target;
  const beside = valuesFiles.length + set.length > 0 ? [] : valuesFilesOf(context.files, chart);
  const starts = [{ valuesFiles, set }, ...beside.map((file) => ({ valuesFiles: [file], set }))];
  for (const start of starts) {
    try {
      return await searchFrom(context, target, start, starts);
    } catch (error) {
      if (!(error instanceof BadStart)) throw error;
    }
  }
  return [];
}

/** `known` are the values that the chart is checked with anyway. */
async function searchFrom(
  context: Context,
  { chart, file }: SearchTarget,
  start: ChartValues,
  known: readonly ChartValues[],
): Promise<Finding[]> {
  const trials = new Trials(context, chart, start, known);
  const switches = readSwitches(context.helm, context.files, trials.request);
  if (!switches) return [];
  trials.rendersLeft = Math.min(MOST_RENDERS, MOST_TEMPLATE_RUNS / switches.renderSize);
  const findings = new Map<string, Finding>();
  const settled = new Set<string>();
  let isCutShort = false;
  try {
    for (const template of switches.templates) {
      await context.pause();
      for (const suspect of switches.suspectsIn(template)) {
        const proofs = settled.has(suspect.id) ? [] : await prove(context, switches, trials, template, suspect);
        for (const proof of proofs) {
          settled.add(suspect.id);
          if (findings.has(proof.repeat.id) || (await trials.isKnown(proof.repeat))) continue;
          const { repeat, set } = await minimised(trials, proof);
          findings.set(repeat.id, whenEnabledFinding(context, repeat, suspect, set));
          break;
        }
      }
    }
  } catch (error) {
    if (!(error instanceof OutOfRenders)) throw error;
    isCutShort = true;
  }
  const note = notChecked(context, { at: startOfFile(file), kind: 'assumed', reason: CUT_SHORT });
  return [...findings.values(), ...(isCutShort || switches.isCutShort ? [note] : [])];
}

interface Proof {
  readonly repeat: Repeat;
  readonly set: readonly string[];
}

async function prove(
  context: Context,
  switches: Switches,
  trials: Trials,
  template: string,
  suspect: Suspect,
): Promise<Proof[]> {
  const tried: Proposal[] = [];
  while (tried.length < MOST_PROPOSALS) {
    await context.pause();
    const proposal = switches.propose(suspect, tried);
    if (!proposal) return [];
    tried.push(proposal);
    const { set } = proposal;
    const trial = await trials.run(set);
    if (trial.refusals.length > 0) {
      if (!switches.learnFrom(proposal) && (await trials.isRefusedAtStart(trial))) throw new BadStart();
      continue;
    }
    const repeats = trial.repeats().filter((each) => each.template === template && isSuspected(suspect, each, set));
    if (repeats.length > 0 && trial.meetsSchema()) return repeats.map((repeat) => ({ repeat, set }));
    // Other values would only bring the same two lines about, unless the key itself was made up.
    if (repeats.length === 0 && (suspect.key !== undefined || tried.length > 1)) return [];
  }
  return [];
}

/** Any other repeat could be the work of the stand-ins, such as two entries that both lack a name. */
function isSuspected({ key }: Suspect, repeat: Repeat, set: readonly string[]): boolean {
  const found = repeat.finding.key ?? '';
  if (key === undefined)
    return found.toLowerCase().includes(STAND_IN_PREFIX) || set.some((argument) => argument.endsWith(`=${found}`));
  return found === key;
}

/** Drops each argument without which a render still shows the repeat. */
async function minimised(trials: Trials, proof: Proof): Promise<Proof> {
  let best = proof;
  for (const argument of proof.set.length > 1 ? proof.set.toReversed() : []) {
    const set = best.set.filter((other) => other !== argument);
    const trial = await trials.run(set);
    const repeat = trial.refusals.length > 0 ? undefined : trial.repeats().find(({ id }) => id === proof.repeat.id);
    if (repeat && trial.meetsSchema()) best = { repeat, set };
  }
  return best;
}
