import { basename, dirname, relative } from 'pathe';
import { UnreadableFile } from '../../../base/files';
import type { Problem } from '../../../base/problem';
import { startOfFile, type SourceSpan } from '../../../base/span';
import { withBudget } from '../../../helm/go/budget';
import { Failure } from '../../../helm/go/failure';
import { Dict, type Value } from '../../../helm/go/value';
import { broken, Stop } from '../../../helm/stop';
import { NO_MANIFESTS, type Declaration } from '../../deployment';
import { helmName } from '../release-values';
import { dictIn, itemsIn } from '../value-fields';
import { readChartReference, type ChartReference } from './chart';
import { LayerWriter } from './layers';
import { findUnappliedOptions, readMethod } from './options';
import { readPatches } from './patches';
import { resolveRelease, type Release } from './release';
import { innerScope, placeIn, writtenText, type Scope } from './scope';
import type { State } from './state';
import { readReleaseValues } from './values';

/** A deployment whose chart is still to be found, which depends on the settings and on what is downloaded. */
export interface PlannedRelease {
  readonly declaration: Declaration;
  readonly chart?: ChartReference;
}

/** How helmfile is run to reach a release. */
export interface Invocation {
  readonly file: string;
  readonly environment: string;
  /** Those of the entry of `helmfiles` that leads to it. Any one must match. */
  readonly selectors: readonly string[];
}

/** Runs `work` with a budget of its own, and gives what stops it as a problem. */
export function orProblem<Result>(at: SourceSpan, work: () => Result): { result: Result } | { problem: Problem } {
  try {
    return { result: withBudget(work) };
  } catch (error) {
    if (error instanceof Stop || error instanceof UnreadableFile) return { problem: error.problem };
    if (!(error instanceof Failure)) throw error;
    return {
      problem: {
        at,
        kind: 'broken',
        isLimit: error.kind === 'limit',
        reason: `This was not read, since ${error.message}.`,
      },
    };
  }
}

/** Nothing for a release that is off, or that the selectors leave out. */
export function planRelease(
  outer: Scope,
  state: State,
  written: Value,
  invocation: Invocation,
  gaps: readonly Problem[],
): PlannedRelease[] {
  const scope = innerScope(outer);
  scope.problems.push(...gaps);
  // Its name may be written in a file of values.
  const key =
    written instanceof Dict ? (written.entries.get('name') ?? [...written.entries.values()][0])?.key : written;
  const declaredAt = placeIn(scope, key ?? state.fields.get('releases'));
  const resolved = orProblem(declaredAt, () => resolveRelease(scope, state, written));
  if ('problem' in resolved) {
    const common = identify(scope, invocation, declaredAt, written);
    return [{ declaration: unread(scope, common, resolved.problem) }];
  }
  const release = resolved.result;
  if (!release || !isSelected(release, invocation.selectors)) return [];
  const common = identify(scope, invocation, declaredAt, release.fields);
  const planned = orProblem(declaredAt, () => planChart(release, invocation, common));
  return ['result' in planned ? planned.result : { declaration: unread(scope, common, planned.problem) }];
}

/** Stands for the releases of a helmfile that cannot be read. */
export function planUnread(scope: Scope, invocation: Invocation, problem: Problem): PlannedRelease {
  const { file } = scope;
  const name = /^helmfile\./.test(basename(file)) ? basename(dirname(file)) : basename(file).replace(/\..*/, '');
  const at = problem.at.file === file ? problem.at : startOfFile(file);
  return { declaration: unread(scope, { ...identify(scope, invocation, at, undefined), name }, problem) };
}

type Identity = Pick<Declaration, 'name' | 'localId' | 'variant' | 'declaredAt' | 'tool' | 'basis'>;

function identify(scope: Scope, { environment }: Invocation, declaredAt: SourceSpan, fields: Value): Identity {
  const [name, namespace] = ['name', 'namespace'].map((field) => scope.unknowns.spell(writtenText(fields, field)));
  const variant = environment === 'default' ? undefined : environment;
  // Several helmfiles may share a base.
  const owner = declaredAt.file === scope.file ? '' : relative(scope.context.root, scope.file);
  const context = scope.unknowns.spell(writtenText(fields, 'kubeContext'));
  const localId = [owner, context, namespace, name, variant].filter(Boolean).join('/');
  return { name: name || 'release', localId, variant, declaredAt, tool: 'helmfile', basis: 'declared' };
}

function unread({ files, file, context, unknowns }: Scope, identity: Identity, problem: Problem): Declaration {
  const folder = relative(context.root, dirname(file)).replace(/[^\w./-]/g, '?');
  return {
    ...identity,
    source: NO_MANIFESTS,
    transforms: [],
    deploy: { tool: 'helm' },
    problems: [unknowns.spellIn(problem)],
    referencedFiles: [...files],
    possibleInputs: [folder ? `${folder}/**` : '**'],
  };
}

function isSelected({ data }: Release, selectors: readonly string[]): boolean {
  const labels = dictIn(data.release, 'Labels');
  const matches = (term: string): boolean => {
    const [, name = '', not, value] = /^(.*?)(!?)=(.*)$/.exec(term) ?? [];
    return (writtenText(labels, name) === value) === (not === '');
  };
  return selectors.length === 0 || selectors.some((selector) => selector.split(',').every(matches));
}

function planChart(release: Release, { file }: Invocation, identity: Identity): PlannedRelease {
  const { scope, fields, state } = release;
  if (!fields.get('name')) throw broken(identity.declaredAt, 'This release has no `name`. Give it one.');
  const writer = new LayerWriter(scope);
  const values = readReleaseValues(release, writer);
  const transforms = readPatches(release, writer);
  const mayLackValues = scope.problems.some(({ need }) => need === 'values') || undefined;
  const chart = readChartReference(release);
  const known = (text: string): string | undefined => {
    const hidden = scope.unknowns.findIn(text);
    scope.problems.push(...hidden.map(({ gap }) => gap));
    return (hidden.length === 0 && text) || undefined;
  };
  const [name, namespace] = [known(writtenText(fields, 'name')), known(writtenText(fields, 'namespace'))];
  const apiVersions = [fields, state].map((holder) => itemsIn(holder, 'apiVersions')).find(({ length }) => length > 0);
  const selector = `name=${name ?? 'RELEASE'}${namespace ? `,namespace=${namespace}` : ''}`;
  const declaration: Declaration = {
    ...identity,
    source: {
      kind: 'chart',
      chart: undefined,
      namedAt: chart?.at ?? identity.declaredAt,
      values,
      release: {
        release: helmName(name),
        namespace: helmName(namespace),
        kubeVersion: known(writtenText(fields, 'kubeVersion') || writtenText(state, 'kubeVersion')),
        apiVersions: apiVersions?.flatMap((each) => known(writtenText(each)) ?? []),
      },
      mayLackValues,
    },
    transforms,
    deploy: { tool: 'helm', method: readMethod(release), helmfile: { file, environment: identity.variant, selector } },
    problems: [...new Set([...scope.problems, ...findUnappliedOptions(release)])].map((each) =>
      scope.unknowns.spellIn(each),
    ),
    unknowns: [...writer.standIns],
    guesses: scope.unknowns.listGuesses(scope.problems),
    referencedFiles: [...scope.files],
    possibleInputs: scope.possibleInputs.length > 0 ? scope.possibleInputs : undefined,
  };
  return { declaration, chart };
}
