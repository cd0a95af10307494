import type { SchemaTable } from '../../kube/shape';
import type { Files } from '../../base/files';
import type { HelmCache } from '../cache';
import { checkInstallable } from '../chart/installable';
import { Interpreter } from '../engine/interpreter';
import { createReleaseObject } from '../engine/release';
import { collectTemplates, type TemplateFile } from '../engine/templates';
import { remainingSteps, withBudget } from '../go/budget';
import { deepCopy } from '../go/data';
import { Failure } from '../go/failure';
import { runWithinBudget, prepare } from '../render';
import type { HelmRequest } from '../request';
import { setArgument } from './assignments';
import { collectLines } from './lines';
import { collectMarks } from './marks';
import { findDemand } from './refusals';
import { findSolutions } from './solve';
import { findSuspects, type Suspect } from './suspects';
import { known, type Call, type Term } from './terms';
import { unfoldInclude, type TemplateSource, type Unfolding } from './unfold';
import { Usage } from './usage';
import { World } from './world';

export { asValuesFile } from './assignments';
export { hasStandIn } from './usage';
export type { Suspect, Switches };

/** Values to try. */
export interface SwitchProposal {
  /** Arguments of `--set`. */
  readonly set: readonly string[];
  readonly world: World;
}

/** The steps that the analysis of one chart may take, as a render counts them. */
const MOST_STEPS = 3_000_000;
const CHANGES_DOT = /\bset +[.$] /;

/** Undefined for a chart that Helm refuses before it runs a template. */
export function readSwitches(cache: HelmCache, files: Files, request: HelmRequest): Switches | undefined {
  return runWithinBudget(
    files,
    request,
    () => new Switches(cache, files, request),
    () => undefined,
  );
}

/**
 * What a chart's templates can print, read from their guards without rendering them. It only proposes values: nothing
 * that it says is certain before a render has shown it.
 */
class Switches {
  /** The templates of the chart itself that print manifests, named as in `# Source:`. */
  readonly templates: readonly string[];
  /** How many templates one render runs, those of subcharts included. */
  readonly renderSize: number;
  /** Whether it ran out of steps, and so may have missed something. */
  isCutShort = false;
  /** Arguments that are not to be proposed. */
  readonly banned = new Set<string>();

  private readonly chart: Unfolding;
  private readonly outputs = new Map<string, Call>();
  /** What the chart's refusals have taught so far. */
  private readonly demands: Term[] = [];
  private stepsLeft = MOST_STEPS;

  constructor(cache: HelmCache, files: Files, request: HelmRequest) {
    const { chart, values } = prepare(cache, files, request);
    checkInstallable({ ...chart, absent: [] }, { ...request, release: undefined });
    const interpreter = new Interpreter(cache, 'strict');
    // Helpers may change their values, and the originals belong to the cache.
    const ownValues = deepCopy(values);
    const all = collectTemplates(chart, ownValues, request, createReleaseObject(request).fields, interpreter);
    for (const { name, text } of all) interpreter.add(name, text);
    this.chart = {
      sources: collectSources(cache, all),
      parse: (text) => cache.compile(text).tree.body,
      usage: new Usage(),
      start: new World(interpreter, ownValues),
    };
    const runnable = all.filter(({ isPartial }) => !isPartial);
    for (const template of runnable.filter(({ name }) => name.startsWith(`${chart.name}/templates/`)))
      this.withinBudget(() =>
        this.outputs.set(template.name, unfoldInclude(this.chart, template.name, this.dotOf(template))),
      );
    this.templates = [...this.outputs.keys()].filter((name) => !name.endsWith('NOTES.txt')).sort();
    this.renderSize = runnable.length;
  }

  suspectsIn(template: string, table: SchemaTable): Suspect[] {
    const output = this.outputs.get(template);
    const { start } = this.chart;
    return (
      (output &&
        this.withinBudget(() =>
          findSuspects(start, collectMarks(this.chart, table, collectLines(this.chart, output))),
        )) ??
      []
    );
  }

  /** The best values for a suspect that have not been tried. None if the present values already cause it. */
  propose({ goals }: Suspect, tried: readonly SwitchProposal[]): SwitchProposal | undefined {
    return this.withinBudget(() => {
      if (goals.every((goal) => this.chart.start.holds(goal))) return undefined;
      for (const world of findSolutions(this.chart, [...goals, ...this.demands], this.banned)) {
        if (!tried.some((proposal) => proposal.world === world))
          return { set: world.assignments.map(setArgument), world };
      }
    });
  }

  /** Whether a part of a proposal's arguments may do as well. It spares the render where the guards say no. */
  maySuffice({ goals }: Suspect, { world }: SwitchProposal, set: readonly string[]): boolean {
    const kept = world.assignments.filter((assignment) => set.includes(setArgument(assignment)));
    const isMet = (): boolean => {
      const smaller = this.chart.start.with(kept);
      return [...goals, ...this.demands].every((goal) => smaller.holds(goal));
    };
    return this.withinBudget(isMet) ?? true;
  }

  /** Finds out why the chart refused a proposal, so that later ones avoid it. False if no way round is seen. */
  learnFrom({ world }: SwitchProposal): boolean {
    const learn = (): boolean => {
      const found = [...this.outputs.values()].flatMap((output) => findDemand(world, output) ?? []);
      const [solution] = found.length > 0 ? findSolutions(this.chart, [...this.demands, ...found], this.banned) : [];
      if (solution) this.demands.push(...found);
      return solution !== undefined;
    };
    return this.withinBudget(learn) ?? false;
  }

  private dotOf(template: TemplateFile): Term {
    const fields = new Map<string, Term>();
    for (const [name, { value }] of template.context().entries) fields.set(name, known(value));
    return { kind: 'fields', fields: fields.set('Values', this.chart.usage.of([]).setting) };
  }

  private withinBudget<Result>(work: () => Result): Result | undefined {
    if (this.isCutShort) return undefined;
    try {
      return withBudget(() => {
        const result = work();
        this.stepsLeft = remainingSteps();
        return result;
      }, this.stepsLeft);
    } catch (error) {
      // A chain of many thousand assignments fills the stack.
      if (!(error instanceof Failure || error instanceof RangeError)) throw error;
      this.isCutShort = true;
      return undefined;
    }
  }
}

/** As in a render, the later of two definitions wins. */
function collectSources(cache: HelmCache, templates: readonly TemplateFile[]): Map<string, TemplateSource> {
  const sources = new Map<string, TemplateSource>();
  for (const template of templates) {
    const [file, text] = [template.origin.file, template.text.value];
    const { tree, fault } = cache.compile(text);
    if (!fault) sources.set(template.name, { file, text, body: tree.body, changesDot: false });
    for (const { name, body } of tree.definitions) {
      const changesDot = CHANGES_DOT.test(text) && writesToDot(text, body);
      if (body.length > 0) sources.set(name, { file, text, body, changesDot });
    }
  }
  return sources;
}

function writesToDot(text: string, body: TemplateSource['body']): boolean {
  return body.some((node) =>
    'otherwise' in node
      ? writesToDot(text, [...node.body, ...node.otherwise])
      : node.kind === 'action' && CHANGES_DOT.test(text.slice(node.start, node.end)),
  );
}
