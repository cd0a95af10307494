import { groupBy } from '../../base/group';
import { LIMITS } from '../../base/limits';
import type { SourceSpan } from '../../base/span';
import type { Files } from '../../base/files';
import type { HelmCache } from '../cache';
import { withImports } from '../chart/enable';
import { remainingSteps, spend, withBudget } from '../go/budget';
import { Dict, isNil, isScalar, List, Struct, Text, type Value } from '../go/value';
import { prepare, runWithinBudget } from '../render';
import type { HelmRequest } from '../request';
import { originOfSite } from '../trace/pieces';
import type { TemplateSite, ValueSource } from '../trace/source';
import { coalesce } from '../values/coalesce';
import { entryAt, withValueAt, type ValuePath } from '../values/paths';
import { inputsOf } from './contents';
import { ExhaustiveRun, type ChartWithValues } from './exhaustive-run';

const NO_PATHS: readonly number[] = [];
const LOOKUPS = new Set(['index', 'get', 'hasKey', 'dig', 'pluck', 'pick']);

export interface ValueReaders {
  /** For each path, whether a template comes to hold its key, its value or something made of those. */
  readonly isRead: readonly boolean[];
  /** The actions that do, less those that only pass on what a helper printed. */
  readonly actions: readonly SourceSpan[];
  /** False where a template could not be followed to its end. */
  readonly isComplete: boolean;
}

/** Who reads some values, in every branch of every template, and in the subcharts that are off too. */
export async function findValueReaders(
  { helm, files, pause }: { helm: HelmCache; files: Files; pause(): Promise<void> },
  request: HelmRequest,
  paths: readonly ValuePath[],
  wanted: 'every-reader' | 'any-reader',
): Promise<ValueReaders> {
  let steps: number = LIMITS.renderSteps;
  /** Undefined where it could not be followed to its end. */
  const attempt = <Result>(work: () => Result): Result | undefined => {
    const run = (): Result => {
      const result = work();
      steps = remainingSteps();
      return result;
    };
    try {
      return runWithinBudget(
        files,
        request,
        () => withBudget(run, steps),
        () => undefined,
      );
    } catch (error) {
      // Skipped code may recurse until the stack is full.
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  };
  const search = attempt(() => {
    const { loaded, userValues } = prepare(helm, files, request);
    const chart = withImports(loaded);
    const values = paths.reduce(withTraceableNull, coalesce(chart, userValues, 'keep'));
    return new ReaderSearch(helm, { chart, values }, request, paths);
  });
  let isComplete = search !== undefined;
  for (const template of search?.templates ?? []) {
    if (!isComplete || (wanted === 'any-reader' && search!.read.size === paths.length)) break;
    await pause();
    isComplete = attempt(() => (search!.run(template), true)) === true;
  }
  return {
    isRead: paths.map((_, index) => search?.read.has(index) === true),
    actions: listPlaces(search?.sites ?? []),
    isComplete,
  };
}

/** A value is known by its source, which every copy shares. A collection has the source of the key that holds it. */
class ReaderSearch extends ExhaustiveRun {
  readonly read = new Set<number>();
  readonly sites: TemplateSite[] = [];
  private readonly written = new Set<ValueSource | undefined>();
  /** The indexes of the paths that each source was made from. */
  private readonly paths = new Map<ValueSource, readonly number[]>();

  constructor(cache: HelmCache, prepared: ChartWithValues, request: HelmRequest, paths: readonly ValuePath[]) {
    super(cache, prepared, request);
    for (const [index, path] of paths.entries()) {
      const entry = entryAt(prepared.values, path);
      for (const source of [entry?.key, entry?.value].flatMap(listSources)) {
        this.paths.set(source, [index]);
        this.written.add(source);
      }
    }
  }

  onValue(value: Value): void {
    const { site } = this.interpreter;
    const found = this.findPaths(value, 'held');
    for (const index of found) this.read.add(index);
    if (!site || found.length === 0) return;
    const isCall = /\b(include|template)\b/.test(site.template.value.slice(site.span.start, site.span.end));
    if (!isCall || this.written.has(listSources(value)[0])) this.sites.push(site);
  }

  onAssignment(value: Value): void {
    this.onValue(value);
  }

  /** Under other values, a key that is not written in the template may be any key of the mapping. */
  onCall(name: string, args: readonly Value[]): void {
    const isOpen = name === 'len' || (LOOKUPS.has(name) && listKeys(name, args).some((key) => !isConstant(key)));
    const mappings = isOpen ? args.filter((value) => value instanceof Dict) : [];
    for (const index of this.findInAll(mappings, 'consumed')) this.read.add(index);
  }

  /** To hold a parent is not yet to read what is in it. A text that was computed from one has read all of it. */
  private findPaths(value: Value, how: 'held' | 'consumed'): readonly number[] {
    spend(1 / 8);
    if (isNil(value) || value instanceof Struct) return NO_PATHS;
    const known = value.source && this.paths.get(value.source);
    if (value instanceof List) return known ?? this.findInAll(value.items, how);
    if (value instanceof Dict) {
      return (
        known ?? (how === 'held' ? NO_PATHS : this.findInAll([...value.entries.values()].flatMap(Object.values), how))
      );
    }
    if (known || !value.source) return known ?? NO_PATHS;
    const found = this.findInAll(inputsOf(value.source), 'consumed');
    this.paths.set(value.source, found);
    return found;
  }

  private findInAll(values: readonly Value[], how: 'held' | 'consumed'): readonly number[] {
    // Nearly every value is made of none.
    let found = NO_PATHS;
    for (const value of values) {
      const more = this.findPaths(value, how);
      if (more.length > 0) found = [...new Set([...found, ...more])];
    }
    return found;
  }
}

function listKeys(name: string, args: readonly Value[]): readonly Value[] {
  // The last but one of `dig` is its default.
  return (name === 'dig' ? args.slice(0, -2) : args).filter((value) => !(value instanceof Dict));
}

/** Whether a value is made of nothing but the chart's templates. */
function isConstant(value: Value): boolean {
  spend(1 / 8);
  if (value instanceof List) return value.items.every(isConstant);
  if (!isScalar(value) || !value.source) return false;
  const { source } = value;
  if (source.kind === 'file') return source.isTemplate;
  return source.kind !== 'supplied' && inputsOf(source).every(isConstant);
}

function listSources(value: Value): ValueSource[] {
  if (isNil(value) || value instanceof Struct) return [];
  const own = value.source ? [value.source] : [];
  if (value instanceof List) return [...own, ...value.items.flatMap(listSources)];
  if (!(value instanceof Dict)) return own;
  return [...own, ...[...value.entries.values()].flatMap((entry) => [entry.key, entry.value].flatMap(listSources))];
}

/** A null has no source, so an empty text takes its place. */
function withTraceableNull(values: Dict, path: ValuePath): Dict {
  const entry = entryAt(values, path);
  return entry?.value === null ? withValueAt(values, path, new Text('', entry.key.source)) : values;
}

function listPlaces(sites: readonly TemplateSite[]): SourceSpan[] {
  const spans = [...groupBy(sites, ({ span }) => span).values()].flatMap(([site]) => originOfSite(site) ?? []);
  return spans.map(({ file, start, end }) => ({ file, start, end }));
}
