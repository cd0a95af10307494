import { join } from 'pathe';
import { readableText } from '../../../base/files';
import { groupBy } from '../../../base/group';
import type { Problem } from '../../../base/problem';
import { startOfFile } from '../../../base/span';
import { Dict, isTrue, valueAt, type Value } from '../../../helm/go/value';
import type { Context } from '../../context';
import { itemsIn } from '../value-fields';
import { orProblem, planRelease, planUnread, type Invocation, type PlannedRelease } from './plan';
import { hasHelmfileExtension, listWrittenEnvironments } from './recognize';
import { findPaths, innerScope, isInRepository, placeIn, writtenText, type Scope } from './scope';
import { readState, type State } from './state';
import { readStateValues } from './state-values';
import { Unknowns } from './unknowns';

/** All that one helmfile deploys, with those that it nests, in each environment. It is plain data. */
export interface HelmfileTree {
  readonly releases: readonly PlannedRelease[];
  readonly ownFiles: readonly string[];
}

/** One helmfile, as its parent includes it. */
interface Visit extends Invocation {
  readonly scope: Scope;
  readonly passed: Dict;
  /** The helmfiles that lead to it. */
  readonly above: readonly string[];
  /** Whether its parent is deployed in this environment. */
  readonly isReached: boolean;
}

const DEFAULT = 'default';
/** Releases and nested helmfiles, in all environments together. */
const MOST_ENTRIES = 10_000;

/** A reading of one environment, with one guess taken the other way. */
export interface Reversal {
  readonly environment?: string;
  readonly guess: string;
}

export function readHelmfileTree(context: Context, file: string, reversal?: Reversal): HelmfileTree {
  return new TreeReader(context, file, reversal).read();
}

class TreeReader {
  private readonly ownFiles = new Set<string>();
  private readonly environments = new Set([DEFAULT]);
  private readonly found: { release: PlannedRelease; file: string; isLastResort: boolean }[] = [];
  /** The helmfiles that are deployed in an environment which they or their parents declare. */
  private readonly deployed = new Set<string>();
  /** Those whose entries of `helmfiles` have selectors, which take the place of any on the command line. */
  private readonly selecting = new Set<string>();
  private entriesLeft = MOST_ENTRIES;

  constructor(
    private readonly context: Context,
    private readonly root: string,
    private readonly reversal?: Reversal,
  ) {}

  read(): HelmfileTree {
    const { context, root: file, ownFiles, reversal } = this;
    const createScope = (): Scope => {
      const gathered = { files: new Set<string>(), problems: [], possibleInputs: [] };
      return { ...gathered, context, file, ownFiles, unknowns: new Unknowns(reversal?.guess), rendersYaml: false };
    };
    // Reading one adds those that it declares.
    for (const environment of reversal ? [reversal.environment ?? DEFAULT] : this.environments) {
      this.visit({
        scope: createScope(),
        file,
        environment,
        selectors: [],
        passed: new Dict(),
        above: [],
        isReached: true,
      });
    }
    const releases = this.found.flatMap((each) =>
      each.isLastResort && this.deployed.has(each.file) ? [] : each.release,
    );
    if (this.entriesLeft < 0) {
      const reason = `This is past the limit of ${MOST_ENTRIES.toLocaleString('en')} releases and nested helmfiles.`;
      const problem: Problem = { at: startOfFile(file), kind: 'broken', isLimit: true, reason };
      releases.push(planUnread(createScope(), { file, environment: DEFAULT, selectors: [] }, problem));
    }
    return { releases: this.dropWideSelectors(releases), ownFiles: [...ownFiles] };
  }

  /** A command that is suggested for one release must not deploy another. */
  private dropWideSelectors(releases: readonly PlannedRelease[]): PlannedRelease[] {
    const keys = releases.flatMap(({ declaration: { variant, deploy } }) => {
      const selector = deploy.helmfile?.selector ?? '';
      return [...new Set([selector, selector.split(',')[0]])].map((each) => `${variant} ${each}`);
    });
    const picked = groupBy(keys, (key) => key);
    return releases.map((release) => {
      const { declaration } = release;
      const { helmfile } = declaration.deploy;
      if (!helmfile) return release;
      const isAlone = picked.get(`${declaration.variant} ${helmfile.selector}`)?.length === 1;
      if (isAlone && !this.selecting.has(this.context.files.realPath(helmfile.file))) return release;
      const deploy = { ...declaration.deploy, helmfile: { ...helmfile, selector: undefined } };
      return { ...release, declaration: { ...declaration, deploy } };
    });
  }

  private visit(visit: Visit): void {
    const { scope, environment, passed } = visit;
    const { file } = scope;
    if (--this.entriesLeft < 0) return;
    const [environments, releaseGaps] = [new Set<string>(), new Map<Value, Problem[]>()];
    const read = orProblem(startOfFile(file), () =>
      readState({ scope, environment, passed, environments, releaseGaps }),
    );
    if ('problem' in read && isInRepository(this.context, file)) {
      const text = readableText(this.context.files, file) ?? '';
      for (const name of listWrittenEnvironments(this.context.documents, text)) environments.add(name);
    }
    for (const name of environments) if (scope.unknowns.findIn(name).length === 0) this.environments.add(name);
    // helmfile passes over a file that does not declare the environment, unless its parent gives it values. An
    // undeclared `default` would run, but is seldom meant to.
    const isDeclared = environments.has(environment);
    const isImplied = environment === DEFAULT ? environments.size === 0 : visit.isReached && isTrue(passed);
    const isReached = isDeclared || (isImplied && visit.isReached);
    const isLastResort = !isReached && isImplied;
    if (isReached) this.deployed.add(file);
    const add = (releases: readonly PlannedRelease[]): void => {
      for (const release of isReached || isLastResort ? releases : []) this.found.push({ release, file, isLastResort });
    };
    if ('problem' in read) return add([planUnread(scope, visit, read.problem)]);
    const { fields } = read.result;
    for (const written of isReached || isLastResort ? itemsIn(fields, 'releases') : []) {
      if (--this.entriesLeft >= 0) add(planRelease(scope, read.result, written, visit, releaseGaps.get(written) ?? []));
    }
    const entries = itemsIn(fields, 'helmfiles');
    // What is not known may be all that it deploys.
    const [gap] = scope.problems;
    if (gap && entries.length + itemsIn(fields, 'releases').length === 0) add([planUnread(scope, visit, gap)]);
    for (const entry of entries) {
      const problem = this.visitNested({ ...visit, isReached }, read.result, entry);
      if (problem) add([planUnread(scope, visit, problem)]);
    }
  }

  /** Gives what keeps an entry of `helmfiles` from being read. */
  private visitNested(parent: Visit, { fields, data }: State, entry: Value): Problem | undefined {
    const { files } = this.context;
    const scope = innerScope(parent.scope);
    const value = entry instanceof Dict ? entry.get('path') : entry;
    const at = placeIn(scope, value ?? entry);
    const whenMissing = writtenText(fields, 'missingFileHandler');
    if (writtenText(value) === '') return { at, kind: 'broken', reason: 'This entry of `helmfiles` has no `path`.' };
    const paths = findPaths(scope, { value, path: writtenText(value), noun: 'helmfile', whenMissing });
    if (!Array.isArray(paths)) return paths;
    const values = orProblem(at, () => readStateValues(scope, entry, data));
    if ('problem' in values) return values.problem;
    const hasValues = itemsIn(entry, 'values').length > 0;
    const own = valueAt(entry, ['selectors']) && itemsIn(entry, 'selectors').map((each) => writtenText(each));
    const above = [...parent.above, files.realPath(scope.file)];
    for (const file of own ? above : []) this.selecting.add(file);
    const children = paths
      .flatMap((path) =>
        files.kind(path) === 'file'
          ? path
          : files
              .list(path)
              .map((name) => join(path, name))
              .filter(hasHelmfileExtension),
      )
      .filter((file) => files.kind(file) === 'file' && isInRepository(this.context, file));
    for (const file of children.filter((each) => !above.includes(files.realPath(each)))) {
      this.visit({
        ...parent,
        scope: { ...innerScope(scope, file), unreadValues: hasValues ? scope.unreadValues : undefined },
        // One that is given nothing deploys the same when it is run by itself.
        file: hasValues && parent.isReached ? parent.file : file,
        selectors: own || parent.selectors,
        passed: values.result,
        above,
      });
    }
    const isCycle = children.some((each) => above.includes(files.realPath(each)));
    return isCycle
      ? { at, kind: 'broken', reason: 'This leads back to a helmfile that includes it. Remove it.' }
      : undefined;
  }
}
