import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, normalize, relative } from 'pathe';
import { groupBy } from '../server/src/base/group';
import { printDeployment } from '../server/src/cli/render-deployment';
import { openWorkspaces } from '../server/src/cli/selection';
import { createCaches } from '../server/src/deployment/context';
import type { Deployment } from '../server/src/deployment/deployment';
import { createHost } from '../server/src/host/host';
import { textAt, type DataMap } from '../server/src/kube/data';
import { findPath, parseObjects } from './flux/objects';

export interface Comparison {
  readonly id: string;
  readonly verdict: 'same' | 'different' | `rendered only by ${'helmfile' | 'mergelint'}` | 'rendered by neither';
  readonly objects?: number;
  readonly detail?: string;
}

export interface Options {
  readonly paths?: readonly string[];
  /** Whether helmfile is to render files named `.yaml`. */
  readonly rendersYaml?: boolean;
  /** `ALIAS=FOLDER`: gives helmfile a folder of charts in the place of a repository that no helmfile declares. */
  readonly links?: readonly string[];
  /** A folder outside the repository, each of whose values files helmfile is to take for empty. */
  readonly outside?: string;
  /** As YAML, for helmfile alone: what its templates cannot do without, of the values in that folder. */
  readonly stateValues?: string;
}

/** Objects, or why there are none. */
type Output = DataMap[] | string;

/**
 * mergelint reads the repository as it is, and helmfile a copy in which nothing can run. A helmfile's environment is
 * first compared whole, which also shows a release that only one side has.
 */
export async function* compareWithHelmfile(root: string, options: Options = {}): AsyncGenerator<Comparison> {
  const scratch = normalize(realpathSync.native(mkdtempSync(join(tmpdir(), 'compare-helmfile-'))));
  const copy = join(scratch, 'repository');
  try {
    cpSync(root, copy, { recursive: true, dereference: true, filter: (path) => basename(path) !== '.git' });
    const empty = join(scratch, 'empty.yaml');
    writeFileSync(empty, '{}\n');
    writeFileSync(join(scratch, 'state.yaml'), options.stateValues ?? '');
    const outside = options.outside && new RegExp(`${options.outside}/.*?\\.ya?ml`, 'g');
    rewriteFiles(copy, (text) => takeOutPrograms(outside ? text.replace(outside, empty) : text));
    const host = { ...createHost(), workingFolder: root };
    const paths = options.paths?.length ? options.paths : ['.'];
    const [workspace] = await openWorkspaces(host, createCaches(host), { paths });
    await workspace.worklist.discoverAll(workspace.scope);
    const releases = workspace.worklist
      .listItems(workspace.scope)
      .flatMap(({ task, deployment }) => (task === 'check' && deployment.tool === 'helmfile' ? deployment : []));
    const render = async ({ id }: Deployment): Promise<Output> => {
      const { text, gaps } = await printDeployment(workspace, id);
      return text === '' && gaps.length > 0 ? gaps[0].message : parseObjects(text);
    };
    const fileOf = ({ deploy, declaredAt }: Deployment): string => deploy.helmfile?.file ?? declaredAt.file;
    for (const group of groupBy(releases, (each) => `${fileOf(each)} ${each.variant}`).values()) {
      const file = join(copy, relative(root, fileOf(group[0])));
      for (const [alias = '', folder = ''] of (options.links ?? []).map((link) => link.split('='))) {
        if (!existsSync(join(file, '..', alias))) symlinkSync(join(copy, folder), join(file, '..', alias));
      }
      const template = (selector?: string): Output =>
        runHelmfile(scratch, file, options, [
          `--environment=${group[0].variant ?? 'default'}`,
          ...(selector ? [`--selector=${selector}`] : []),
        ]);
      const ours: Output[] = [];
      for (const release of group) ours.push(await render(release));
      const whole = template();
      const all = ours.flatMap((output) => (typeof output === 'string' ? [] : output));
      const isSame = typeof whole !== 'string' && !findDifference(whole, all);
      const comparisons = group.map(({ id, deploy: { helmfile } }, index) => {
        if (isSame) return compare(id, typeof ours[index] === 'string' ? [] : ours[index], ours[index]);
        return compare(id, group.length > 1 && helmfile?.selector ? template(helmfile.selector) : whole, ours[index]);
      });
      yield* comparisons;
      if (typeof whole !== 'string' && !isSame && comparisons.every(({ verdict }) => verdict === 'same'))
        yield { id: relative(copy, file), verdict: 'different', detail: 'helmfile has other releases' };
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function rewriteFiles(folder: string, change: (text: string) => string): void {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile() && /\.(ya?ml|json|gotmpl|tpl)$/.test(file))
      writeFileSync(file, change(readFileSync(file, 'latin1')), 'latin1');
  }
}

/** What cannot be cut out is spoilt, so that helmfile stops at it. A hook runs only if it has `events`. */
function takeOutPrograms(text: string): string {
  const isHook = (part: string): boolean => /\bevents\b/.test(part);
  return text
    .replace(/^( *)hooks:.*\n(?:(?:\1[ -].*|\s*#.*|\s*)\n)*/gm, (block) => (isHook(block) ? '' : block))
    .replace(/\bhooks(?=["']?\s*:)/g, (word, index: number, rest: string) =>
      isHook(rest.slice(index)) ? 'spoilt' : word,
    )
    .replace(/^ *postRenderer:.*\n/gm, '')
    .replace(/^(helm|kustomize)Binary:.*|\b(?:helmBinary|kustomizeBinary|postRenderer)\b|post-renderer/gm, (_, name) =>
      name ? `${name}Binary: ${name}` : 'spoilt',
    )
    .replace(/ref\+(?=\w+:\/\/)/g, 'ref-')
    .replace(/\{\{[^]*?\}\}/g, (action) =>
      action.replace(/(?<=[\s({|])(exec|envExec|fetchSecretValue|getHostByName)\b/g, 'fail'),
    );
}

function runHelmfile(home: string, file: string, options: Options, flags: readonly string[]): Output {
  const stateValues = options.stateValues ? [`--state-values-file=${join(home, 'state.yaml')}`] : [];
  const { error, status, stdout, stderr } = spawnSync(
    'helmfile',
    [`--file=${basename(file)}`, ...flags, ...stateValues, '--quiet', 'template', '--skip-deps', '--concurrency=1'],
    {
      cwd: dirname(file),
      env: { PATH: process.env.PATH, HOME: home, HELMFILE_RENDER_YAML: String(options.rendersYaml ?? false) },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    },
  );
  if (error) throw error;
  return status === 0 ? parseObjects(stdout) : (/^ *Error: .*/m.exec(stderr)?.[0] ?? stderr.trim().slice(-400));
}

function compare(id: string, theirs: Output, ours: Output): Comparison {
  if (typeof theirs === 'string') {
    if (typeof ours === 'string') return { id, verdict: 'rendered by neither', detail: theirs };
    return { id, verdict: 'rendered only by mergelint', objects: ours.length, detail: theirs };
  }
  if (typeof ours === 'string' && theirs.length > 0)
    return { id, verdict: 'rendered only by helmfile', objects: theirs.length, detail: ours };
  const detail = findDifference(theirs, typeof ours === 'string' ? [] : ours);
  return { id, verdict: detail ? 'different' : 'same', objects: theirs.length, detail };
}

function findDifference(theirs: readonly DataMap[], ours: readonly DataMap[]): string | undefined {
  if (theirs.length !== ours.length) return `${theirs.length} objects, and we have ${ours.length}`;
  const nameOf = (object: DataMap): string =>
    [object.kind, textAt(object, 'metadata', 'namespace'), textAt(object, 'metadata', 'name')].join('/');
  const [expected, actual] = [theirs, ours].map((objects) =>
    Object.fromEntries(groupBy(structuredClone(objects), nameOf)),
  );
  return findPath(expected, actual, '');
}
