import { checkValuesSchema, type HelmRequest } from '../../helm/render';
import type { Problem } from '../../base/problem';
import { chartTarget, type ChartValues } from '../../workspace/targets';
import { settingsFor } from '../../settings/settings-in-force';
import type { Context } from '../../deployment/context';
import { isAboutDependency } from '../verdict';
import { chartRendering, layersOf } from '../../deployment/chart';
import { repeatsIn, type Repeat } from './finding';

/** One full render of a chart. */
interface Trial {
  /** Where `helm template` would stop. */
  readonly refusals: readonly Problem[];
  repeats(): readonly Repeat[];
  /** Whether nothing stops it, not even `values.schema.json`. */
  isAccepted(): boolean;
}

export class OutOfRenders extends Error {}

/** The renders of one search. None is made twice. */
export class Trials {
  /** The chart with the values that the search starts from. */
  readonly request: HelmRequest;
  rendersLeft = 0;
  private readonly byValues = new Map<string, Trial>();
  private readonly schemaVerdicts = new Map<string, boolean>();

  constructor(
    private readonly context: Context,
    private readonly chart: string,
    private readonly start: ChartValues,
    private readonly known: readonly ChartValues[],
  ) {
    this.request = {
      ...settingsFor(context, chartTarget(chart, start).file).helm,
      chart,
      values: layersOf(start),
      mode: 'lenient',
      findChart: (name, near) => context.inventory.findChart(name, near),
    };
  }

  /** With more arguments of `--set`. Throws `OutOfRenders`. */
  run(set: readonly string[]): Promise<Trial> {
    const values = this.startWith(set);
    if (!this.byValues.has(idOf(values)) && this.rendersLeft-- <= 0) throw new OutOfRenders();
    return this.trialOf(values);
  }

  meetsSchema(set: readonly string[]): boolean {
    return this.schemaAllows(this.startWith(set));
  }

  /** Whether the chart's defaults or one of its values files show the repeat already. */
  async isKnown({ id }: Repeat): Promise<boolean> {
    for (const values of this.known) {
      if ((await this.trialOf(values)).repeats().some((repeat) => repeat.id === id)) return true;
    }
    return false;
  }

  /** Whether a trial was stopped by something that stops the chart with no switch set, too. */
  async isRefusedAtStart(trial: Trial): Promise<boolean> {
    const { refusals } = await this.trialOf(this.start);
    return refusals.some(({ at }) =>
      trial.refusals.some((own) => own.at.file === at.file && own.at.start === at.start),
    );
  }

  async isPastLimitAtStart(): Promise<boolean> {
    return (await this.trialOf(this.start)).refusals.some(({ isLimit }) => isLimit);
  }

  private startWith(set: readonly string[]): ChartValues {
    return { valuesFiles: this.start.valuesFiles, set: [...this.start.set, ...set] };
  }

  private schemaAllows(values: ChartValues): boolean {
    const { helm, files } = this.context;
    const id = idOf(values);
    const isAllowed =
      this.schemaVerdicts.get(id) ?? !checkValuesSchema(helm, files, { ...this.request, values: layersOf(values) });
    this.schemaVerdicts.set(id, isAllowed);
    return isAllowed;
  }

  private async trialOf(values: ChartValues): Promise<Trial> {
    let trial = this.byValues.get(idOf(values));
    if (!trial) {
      await this.context.pause();
      this.byValues.set(idOf(values), (trial = this.render(values)));
    }
    return trial;
  }

  private render(values: ChartValues): Trial {
    const { context, chart } = this;
    const target = chartTarget(chart, values);
    const request = { ...this.request, values: layersOf(values) };
    const rendering = chartRendering(
      context,
      { name: '', home: target.home, deploy: { tool: 'helm' } },
      request,
      values,
    );
    let repeats: Repeat[] | undefined;
    const refusals = rendering.problems.filter((problem) => !isAboutDependency(problem));
    return {
      refusals,
      repeats: () => (repeats ??= repeatsIn(context, chart, target, rendering)),
      isAccepted: () => refusals.length === 0 && this.schemaAllows(values),
    };
  }
}

function idOf({ valuesFiles, set }: ChartValues): string {
  return JSON.stringify([valuesFiles, set]);
}
