import { checkValuesSchema, type HelmRequest } from '../../helm/render';
import { CHART_FILE } from '../../helm/chart/layout';
import type { Problem } from '../../base/problem';
import type { ChartValues, Deployment } from '../../deployment/deployment';
import { declaredValues } from '../../deployment/values';
import { settingsFor } from '../../settings/settings-in-force';
import type { Context } from '../../deployment/context';
import { chartRendering, isAboutDependency } from '../../deployment/chart';
import { repeatsIn, type RenderedRepeat } from './finding';

/** One full render of a chart. */
interface SearchRender {
  /** Where `helm template` would stop. */
  readonly refusals: readonly Problem[];
  repeats(): readonly RenderedRepeat[];
  /** Whether nothing stops it, not even `values.schema.json`. */
  isAccepted(): boolean;
}

export class OutOfRenders extends Error {}

/** The renders of one search. None is made twice. */
export class SearchRenders {
  /** The chart with the values that the search starts from. */
  readonly request: HelmRequest;
  rendersLeft = 0;
  private readonly byValues = new Map<string, SearchRender>();
  private readonly schemaVerdicts = new Map<string, boolean>();

  constructor(
    private readonly context: Context,
    private readonly deployment: Deployment,
    private readonly chart: string,
    private readonly start: ChartValues,
    private readonly known: readonly ChartValues[],
  ) {
    this.request = {
      ...settingsFor(context, this.settingsFile(start)).helm,
      chart,
      values: declaredValues(start),
      mode: 'lenient',
      findChart: (name, near) => context.inventory.findChart(context, name, near),
    };
  }

  /** With more arguments of `--set`. Throws `OutOfRenders`. */
  run(set: readonly string[]): Promise<SearchRender> {
    const values = this.startWith(set);
    if (!this.byValues.has(idOf(values)) && this.rendersLeft-- <= 0) throw new OutOfRenders();
    return this.trialOf(values);
  }

  meetsSchema(set: readonly string[]): boolean {
    return this.schemaAllows(this.startWith(set));
  }

  /** Whether the chart's defaults or one of its values files show the repeat already. */
  async isKnown({ id }: RenderedRepeat): Promise<boolean> {
    for (const values of this.known) {
      if ((await this.trialOf(values)).repeats().some((repeat) => repeat.id === id)) return true;
    }
    return false;
  }

  /** Whether a trial was stopped by something that stops the chart with no switch set, too. */
  async isRefusedAtStart(trial: SearchRender): Promise<boolean> {
    const { refusals } = await this.trialOf(this.start);
    return refusals.some(({ at }) =>
      trial.refusals.some((own) => own.at.file === at.file && own.at.start === at.start),
    );
  }

  async isPastLimitAtStart(): Promise<boolean> {
    return (await this.trialOf(this.start)).refusals.some(({ isLimit }) => isLimit);
  }

  private settingsFile({ valuesFiles }: ChartValues): string {
    return valuesFiles.at(-1) ?? `${this.chart}/${CHART_FILE}`;
  }

  private startWith(set: readonly string[]): ChartValues {
    return { valuesFiles: this.start.valuesFiles, set: [...this.start.set, ...set] };
  }

  private schemaAllows(values: ChartValues): boolean {
    const { helm, files } = this.context;
    const id = idOf(values);
    const isAllowed =
      this.schemaVerdicts.get(id) ??
      !checkValuesSchema(helm, files, { ...this.request, values: declaredValues(values) });
    this.schemaVerdicts.set(id, isAllowed);
    return isAllowed;
  }

  private async trialOf(values: ChartValues): Promise<SearchRender> {
    let trial = this.byValues.get(idOf(values));
    if (!trial) {
      await this.context.pause();
      this.byValues.set(idOf(values), (trial = this.render(values)));
    }
    return trial;
  }

  private render(values: ChartValues): SearchRender {
    const { context, deployment, chart } = this;
    const source = { values: declaredValues(values), release: {} };
    const rendering = chartRendering(context, this.settingsFile(values), chart, source);
    let repeats: RenderedRepeat[] | undefined;
    const refusals = rendering.problems.filter((problem) => !isAboutDependency(problem));
    return {
      refusals,
      repeats: () => (repeats ??= repeatsIn(context, chart, deployment, rendering)),
      isAccepted: () => refusals.length === 0 && this.schemaAllows(values),
    };
  }
}

function idOf({ valuesFiles, set }: ChartValues): string {
  return JSON.stringify([valuesFiles, set]);
}
