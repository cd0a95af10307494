import { holdsUnknown, portForUnknown } from '../base/unknown';
import type { Context } from '../deployment/context';
import type { Declaration } from '../deployment/deployment';
import { listsOf } from '../deployment/rendering';
import { ADAPTERS } from '../deployment/tools/registry';
import { assumeValues } from '../deployment/unknowns';
import { isRendered } from '../helm/render';
import { firstInputOf, type Resource } from '../kube/resource';
import { scalarAt } from '../syntax/yaml/tree';
import type { Checked, Job } from './check';
import type { FindingContext, TracedFinding } from './finding';

type Assumption = readonly (readonly [standIn: string, value: string | number | boolean])[];

const MOST_LITERALS = 8;

/**
 * To a chart, a stand-in is a string that is not empty, equals nothing and counts as 0. So a release that has findings
 * is checked again with other values in its place, and a finding that goes away under one of them is dropped.
 */
export async function dropFindingsOnUnknowns(
  job: Job,
  checked: Checked,
  check: (job: Job) => Promise<Checked>,
): Promise<readonly TracedFinding[]> {
  const declarations = [job.deployment, ...job.formers.flatMap(({ declaration }) => declaration ?? [])];
  const standIns = [...new Set(declarations.flatMap(({ unknowns = [] }) => unknowns))];
  if (standIns.length === 0) return checked.findings;
  const results = new Map<string, Checked>();
  const holdsUnder = async (finding: TracedFinding, assumption: Assumption): Promise<boolean> => {
    const id = JSON.stringify(assumption);
    const result = results.get(id) ?? (await check(assuming(job, assumption)));
    results.set(id, result);
    return result.findings.some((other) => isSame(finding, other)) || failsBefore(finding, checked, result);
  };
  const kept: TracedFinding[] = [];
  for (const finding of checked.findings) {
    let holds = true;
    for (const assumption of listAssumptions(finding, standIns)) holds &&= await holdsUnder(finding, assumption);
    if (holds) kept.push(finding);
  }
  return kept;
}

/** Where a tool's own template has a condition on an unknown value, a finding must show in both branches. */
export async function dropFindingsOnGuesses(
  context: Context,
  job: Job,
  checked: Checked,
  check: (job: Job) => Promise<Checked>,
): Promise<readonly TracedFinding[]> {
  const declarations = [job.deployment, ...job.formers.flatMap(({ declaration }) => declaration ?? [])];
  let kept = checked.findings;
  for (const guess of new Set(declarations.flatMap(({ guesses = [] }) => guesses))) {
    if (!kept.some(({ evidence }) => evidence)) break;
    const reverse = (view: Context, declaration: Declaration): Declaration => {
      const [other] = ADAPTERS.flatMap((adapter) => adapter.reverseGuess?.(view, declaration, guess) ?? []);
      return other ? { ...other, problems: declaration.problems } : declaration;
    };
    const result = await check({
      ...job,
      deployment: { ...job.deployment, ...reverse(context, job.deployment) },
      formers: job.formers.map((former) => ({
        ...former,
        declaration: former.declaration && reverse(former.context, former.declaration),
      })),
    });
    kept = kept.filter(
      (finding) =>
        !finding.evidence ||
        result.findings.some((other) => isSame(finding, other)) ||
        failsBefore(finding, checked, result),
    );
  }
  return kept;
}

function listAssumptions({ evidence, key = '' }: TracedFinding, standIns: readonly string[]): Assumption[] {
  // One variable that gives both keys makes a repeat whatever it holds.
  const open = standIns.filter((standIn) => !key.toLowerCase().includes(standIn.toLowerCase()));
  if (evidence?.rendering.from.kind !== 'chart' || open.length === 0) return [];
  const { hazard, resource } = evidence;
  const conditions = [hazard.at, hazard.earlier ?? hazard.twin ?? []].flat().flatMap((entry) => {
    const { source, node } = firstInputOf(resource.source, entry);
    return isRendered(source) ? source.conditionsOf(node) : [];
  });
  const forOne = open.flatMap((standIn) => {
    const texts = conditions.flatMap(({ value, text }) => (value === standIn ? text : []));
    const literals = new Set(
      texts.flatMap((text) => Array.from(text.matchAll(/"([^"\\]*)"/g), ([, each = '']) => each)),
    );
    const values = texts.length > 0 ? ['', false, true, ...[...literals].slice(0, MOST_LITERALS)] : [];
    return values.map((value): Assumption => [[standIn, value]]);
  });
  const forAll = [() => '', () => false, portForUnknown].map((choose) =>
    open.map((each) => [each, choose(each)] as const),
  );
  return [...forOne, ...forAll];
}

function assuming(job: Job, assumption: Assumption): Job {
  const assume = (declaration: Declaration): Declaration => assumeValues(declaration, new Map(assumption));
  return {
    ...job,
    deployment: { ...job.deployment, ...assume(job.deployment) },
    formers: job.formers.map((former) => ({
      ...former,
      declaration: former.declaration && assume(former.declaration),
    })),
  };
}

function isSame(a: TracedFinding, b: TracedFinding): boolean {
  return a.code === b.code && a.key === b.key && a.at.file === b.at.file && a.at.start === b.at.start;
}

/** Values with which the object does not render cannot be the real ones, nor those with which it cannot be deployed. */
function failsBefore({ evidence, baseline }: TracedFinding, first: Checked, other: Checked): boolean {
  const failures = ({ problems = [] }: Checked): number => problems.filter(({ kind }) => kind !== 'assumed').length;
  const alike = (other.renderings ?? []).flatMap((rendering) =>
    rendering.resources.flatMap((resource) =>
      templateOf(resource) === templateOf(evidence!.resource) ? { rendering, resource } : [],
    ),
  );
  if (alike.length === 0) return failures(other) > failures(first);
  return baseline !== undefined && alike.some((object) => countInvalidEntries(object) > countInvalidEntries(evidence!));
}

function countInvalidEntries({ rendering, resource }: Pick<FindingContext, 'rendering' | 'resource'>): number {
  return listsOf(rendering, resource).reduce(
    (sum, { sequence, entries }) => sum + sequence.items.length - entries.length,
    0,
  );
}

function templateOf({ kind, source, root }: Resource): string {
  const input = firstInputOf(source, root).source;
  return `${kind} ${isRendered(input) ? input.templatePath : ''}`;
}

/** Whether a finding about a change is in a list whose unknown keys have changed too, or about an entry with such a port. */
export function restsOnUnknownKey(
  { list: path, key }: TracedFinding,
  ...versions: readonly Pick<FindingContext, 'rendering' | 'resource'>[]
): boolean {
  const lists = versions.map(({ rendering, resource }) =>
    listsOf(rendering, resource).find((list) => list.path === path),
  );
  const [before = [], after = []] = lists.map((list) =>
    (list?.sequence.items ?? [])
      .map((item) => list!.keys.mapKeys.map((name) => scalarAt(item, name)))
      .filter((values) => values.some(holdsUnknown)),
  );
  const ports = [...before, ...after].flatMap(([port, protocol]) => {
    if (holdsUnknown(port)) return portForUnknown(port);
    return holdsUnknown(protocol) ? port : [];
  });
  const spell = (keys: readonly unknown[]): string => [...new Set(keys.map(String))].sort().join();
  return spell(before) !== spell(after) || ports.map(String).includes(key ?? '');
}
