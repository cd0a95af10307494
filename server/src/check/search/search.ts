import { hasStandIn, readSwitches, type SwitchProposal, type Suspect, type Switches } from '../../helm/search/switches';
import { startOfFile } from '../../base/span';
import { CHART_FILE, valuesFilesOf } from '../../helm/chart/layout';
import { valuesFilesIn, type ChartValues, type Deployment } from '../../deployment/deployment';
import type { Context } from '../../deployment/context';
import type { TracedFinding } from '../finding';
import { notChecked } from '../wording';
import { tableFor } from '../../deployment/schema';
import { whenEnabledFinding, type RenderedRepeat } from './finding';
import { OutOfRenders, SearchRenders } from './renders';

const MOST_RENDERS = 200;
/** A chart with many templates gets fewer renders. */
const MOST_TEMPLATE_RUNS = 6000;
/** Each `fail` or `required` that is in the way costs one. */
const MOST_MISSES_OF_A_LINE = 10;
const MOST_GUESSES = 3;

const CUT_SHORT =
  "The search for duplicates that this chart's switches can produce reached its budget, so it may have missed some. " +
  'To check a combination that matters, put it in a values file under `ci/`.';

/** Thrown where the chart refuses the values that the search starts from, and no switch is seen to change that. */
class BadStart extends Error {}

/** The repeats that a chart's own switches can produce. The guards aim the search, and a render proves each find. */
export async function searchChart(context: Context, deployment: Deployment): Promise<TracedFinding[]> {
  const { source } = deployment;
  if (source.kind !== 'chart' || source.chart === undefined) return [];
  const { chart } = source;
  const valuesFiles = valuesFilesIn(source);
  const set = source.values.flatMap((layer) => (layer.kind === 'set' ? layer.argument : []));
  const beside = valuesFiles.length + set.length > 0 ? [] : valuesFilesOf(context.files, chart);
  const starts = [{ valuesFiles, set }, ...beside.map((file) => ({ valuesFiles: [file], set }))];
  for (const start of starts) {
    try {
      return await searchFrom(context, deployment, chart, start, starts);
    } catch (error) {
      if (!(error instanceof BadStart)) throw error;
    }
  }
  return [];
}

interface SwitchSearch {
  readonly context: Context;
  readonly switches: Switches;
  readonly renders: SearchRenders;
  /** For each line, how many proposals have led to nothing. */
  readonly misses: Map<string, number>;
  /** The fewest arguments that have shown a repeat, by its id and by its line. */
  readonly sizes: Map<string, number>;
  /** By the id of their repeat. */
  readonly findings: Map<string, TracedFinding>;
}

interface Proof {
  readonly repeat: RenderedRepeat;
  readonly proposal: SwitchProposal;
}

/** `known` are the values that the chart is checked with anyway. */
async function searchFrom(
  context: Context,
  deployment: Deployment,
  chart: string,
  start: ChartValues,
  known: readonly ChartValues[],
): Promise<TracedFinding[]> {
  const renders = new SearchRenders(context, deployment, chart, start, known);
  const switches = readSwitches(context.helm, context.files, renders.request);
  if (!switches) return [];
  renders.rendersLeft = Math.min(MOST_RENDERS, MOST_TEMPLATE_RUNS / switches.renderSize);
  const search: SwitchSearch = { context, switches, renders, misses: new Map(), sizes: new Map(), findings: new Map() };
  const file = `${chart}/${CHART_FILE}`;
  const table = tableFor(context, file, []);
  let isCutShort = false;
  try {
    for (const template of switches.templates) {
      await context.pause();
      for (const suspect of switches.suspectsIn(template, table)) await pursue(search, template, suspect);
    }
  } catch (error) {
    if (!(error instanceof OutOfRenders)) throw error;
    isCutShort = true;
  }
  const findings = [...search.findings.values()];
  // What does not end is reported already, and no fault of the search.
  if (!(isCutShort || switches.isCutShort) || (await renders.isPastLimitAtStart())) return findings;
  return [
    ...findings,
    notChecked(context, deployment.id, { at: startOfFile(file), kind: 'assumed', reason: CUT_SHORT }),
  ];
}

/** A line in a helper is suspected once for each template that includes it. The fewest arguments win. */
async function pursue(search: SwitchSearch, template: string, suspect: Suspect): Promise<void> {
  const { context, renders, sizes, findings } = search;
  const line = `${suspect.place} ${suspect.key}`;
  for (const proof of await proofsOf(search, template, suspect, sizes.get(line) ?? Infinity)) {
    const { id } = proof.repeat;
    if (proof.proposal.set.length >= (sizes.get(id) ?? Infinity) || (await renders.isKnown(proof.repeat))) continue;
    const { repeat, set } = await minimised(search, suspect, proof);
    findings.set(id, whenEnabledFinding(context, repeat, suspect, set));
    sizes.set(line, set.length).set(id, set.length);
    return;
  }
}

/** Tries only proposals with fewer arguments than `sizeToBeat`. */
async function proofsOf(
  search: SwitchSearch,
  template: string,
  suspect: Suspect,
  sizeToBeat: number,
): Promise<Proof[]> {
  const { context, switches, renders, misses, findings } = search;
  const tried: SwitchProposal[] = [];
  for (let missed = misses.get(suspect.place) ?? 0; missed < MOST_MISSES_OF_A_LINE;) {
    await context.pause();
    const proposal = switches.propose(suspect, tried);
    if (!proposal || proposal.set.length >= sizeToBeat) break;
    tried.push(proposal);
    const { set } = proposal;
    const trial = await renders.run(set);
    const repeats = trial.repeats().filter((each) => each.template === template && isSuspected(suspect, each, set));
    if (repeats.length > 0 && trial.isAccepted()) return repeats.map((repeat) => ({ repeat, proposal }));
    misses.set(suspect.place, ++missed);
    if (trial.refusals.length > 0) {
      if (switches.learnFrom(proposal)) continue;
      if (findings.size === 0 && (await renders.isRefusedAtStart(trial))) throw new BadStart();
    } else if (repeats.length > 0) {
      // Only the schema is left to have refused it.
      for (const argument of set) if (!renders.meetsSchema([argument])) switches.banned.add(argument);
      continue;
    }
    // Nothing but a stand-in of another shape could change the outcome.
    if (!set.some(hasStandIn) || tried.length >= MOST_GUESSES) break;
  }
  return [];
}

/** Any other repeat could be the work of the stand-ins, such as two entries that both lack a name. */
function isSuspected({ key }: Suspect, { finding }: RenderedRepeat, set: readonly string[]): boolean {
  const found = finding.key ?? '';
  return key === undefined ? hasStandIn(found) || set.some((each) => each.endsWith(`=${found}`)) : found === key;
}

/** Drops each argument without which a render still shows the repeat, in an object that keeps its name. */
async function minimised(
  { switches, renders }: SwitchSearch,
  suspect: Suspect,
  proof: Proof,
): Promise<{ repeat: RenderedRepeat; set: readonly string[] }> {
  const isNamed = ({ evidence }: RenderedRepeat): boolean => evidence.resource.name !== '';
  const isSame = (repeat: RenderedRepeat): boolean =>
    repeat.id === proof.repeat.id && isNamed(repeat) === isNamed(proof.repeat);
  let best = { repeat: proof.repeat, set: proof.proposal.set };
  for (const argument of best.set.toReversed()) {
    const set = best.set.filter((other) => other !== argument);
    if (set.length === 0 || !switches.maySuffice(suspect, proof.proposal, set)) continue;
    const trial = await renders.run(set);
    const repeat = trial.repeats().find(isSame);
    if (repeat && trial.isAccepted()) best = { repeat, set };
  }
  return best;
}
