import { basename } from 'pathe';
import { itemsAt, stringAt, writtenChildren, type YamlNode } from '../syntax/yaml/tree';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import { startOfFile, type SourceSpan } from '../base/span';
import type { BuildPlan } from './gather';
import type { Input } from './marks';

interface FailureCause {
  readonly clause: string;
  readonly at?: SourceSpan;
}

/** What kustomize prints may quote values and temporary paths, so it only chooses among these clauses. */
const CLAUSES: readonly (readonly [RegExp, string])[] = [
  [/cycle detected/, 'a kustomization includes itself or a folder above it'],
  [/already registered id|namespace transformation produces ID conflict/, 'two objects have the same kind and name'],
  [/kustomization.yaml is empty/, 'a kustomization is empty'],
  [/expected kind|kind should be/, 'a Component is listed under `resources`, or a Kustomization under `components`'],
  [/invalid Kustomization/, 'a kustomization has a field of the wrong name or type'],
  [/missing (metadata\.name|kind|Resource metadata)/, 'a document has no `kind` or no `metadata.name`'],
  [/unable to parse SM or JSON patch/, 'a patch is neither a strategic merge patch nor a JSON patch'],
  [/must specify a target/, 'a JSON patch has no `target`'],
  [/Multiple Strategic-Merge Patches/, 'a patch file with several documents has a `target`'],
  [/cannot merge or replace|behavior must be/, "a generator's `behavior` does not fit the objects that exist"],
  [
    /replacement|nothing selected by|fieldPath .* is missing|unable to find field/,
    'a replacement finds no source or no target',
  ],
  [/does not match a config with the following GVK/, '`replicas` names no workload'],
  [/^panic:/m, 'it crashed'],
];

/** Why a build failed, at the best line. */
export function explainFailure(plan: BuildPlan, stderr: string): Problem {
  const error = stderr.replace(/^# Warning.*\n/gm, '');
  const listing = lastListing(plan, error);
  const suspects = plan.inputs.toSorted((a, b) => Number(b.listedAt === listing) - Number(a.listedAt === listing));
  const cause: FailureCause = yamlFault(suspects, error) ??
    repeatedKey(suspects, error) ??
    missingTarget(suspects, error) ??
    missingPath(suspects, error) ?? {
      clause: CLAUSES.find(([pattern]) => pattern.test(error))?.[1] ?? 'run `kustomize build` on it to see why',
    };
  const at = cause.at ?? listing ?? startOfFile(plan.kustomization);
  const excuse = findMissingInput(plan, error, listing);
  if (!excuse) return { at, reason: `kustomize cannot build this: ${cause.clause}.`, kind: 'broken' };
  return {
    at,
    reason: `The overlay was not built: ${excuse}. Its files were checked one by one.`,
    kind: 'out-of-reach',
  };
}

/** What a deploy may supply before it builds. */
function findMissingInput(plan: BuildPlan, error: string, listing: SourceSpan | undefined): string | undefined {
  if (/replacement|fieldPath|field specified in var/.test(error) && plan.problems.length > 0)
    return "it reads a generator's file that is not here";
  if (/unknown flag|unknown field "(components|replacements|labels)"/.test(error))
    return 'the installed kustomize or kubectl is too old for it';
  const blamed = /cannot unmarshal string/.test(error)
    ? plan.kustomizations
    : plan.inputs.filter(({ listedAt }) => listedAt === listing).map(({ source }) => source);
  const holds = (pattern: RegExp): boolean => blamed.some(({ document }) => pattern.test(document.text));
  if (/ENC\[AES256_GCM/.test(error) || holds(/^sops:/m)) return 'a file is encrypted with SOPS';
  if (/already registered id|already defined/.test(error)) return undefined;
  return holds(/\$\{\w|\{\{/) ? 'it holds placeholders that another tool fills in' : undefined;
}

/** kustomize names the folders and the file that it was in, from the outside inwards. */
function lastListing({ listings }: BuildPlan, error: string): SourceSpan | undefined {
  const text = error.replaceAll('\\', '/');
  const place = (path: string): number =>
    path.endsWith('.yaml') ? text.lastIndexOf(basename(path)) + text.length : text.lastIndexOf(`/${path}'`);
  const named = [...listings].filter(([path]) => text.includes(path.endsWith('.yaml') ? basename(path) : `/${path}'`));
  return named.sort(([a], [b]) => place(a) - place(b)).at(-1)?.[1];
}

function yamlFault(inputs: readonly Input[], error: string): FailureCause | undefined {
  const input = inputs.find(({ source }) => source.document.faults.length > 0);
  if (!input || !/yaml|SM or JSON patch/i.test(error)) return undefined;
  return { at: input.listedAt, clause: `this entry holds invalid YAML (${input.source.document.faults[0]!.message})` };
}

function repeatedKey(inputs: readonly Input[], error: string): FailureCause | undefined {
  const name = /mapping key \\?"(.*?)\\?" already defined/.exec(error)?.[1];
  if (name === undefined) return undefined;
  const repeats = (node: YamlNode): YamlNode[] => [
    ...(node.kind === 'mapping' ? node.written.filter((pair) => pair.name === name).slice(1) : []).map(
      ({ key }) => key,
    ),
    ...writtenChildren(node).flatMap(repeats),
  ];
  const [at] = inputs.flatMap(({ root, source }) => repeats(root).map((key) => source.originOf(key)));
  return { at, clause: `a mapping has the key ${quoted(name)} twice` };
}

function missingTarget(inputs: readonly Input[], error: string): FailureCause | undefined {
  const [, kind, id] =
    /(?:unique target for patch|strategic merge patch) "?(\w+)\.[^/\s]*\/([^\s":]+)/.exec(error) ?? [];
  if (id === undefined) return undefined;
  const name = id.slice(0, id.lastIndexOf('.'));
  const patch = inputs.findLast(
    ({ role, root }) =>
      role === 'merge-patch' && stringAt(root, 'kind') === kind && stringAt(root, 'metadata', 'name') === name,
  );
  const count = /multiple matches/.test(error) ? 'several objects' : 'no object';
  return { at: patch?.listedAt, clause: `the patch for ${quoted(`${kind}/${name}`)} matches ${count}` };
}

function missingPath(inputs: readonly Input[], error: string): FailureCause | undefined {
  if (!/operation does not apply|error in (add|remove|replace|move|copy) for path|testing value/.test(error))
    return undefined;
  const named = new Set(error.split(/[\s"':]+/));
  const [at] = inputs.flatMap(({ role, root, source }) =>
    (role === 'json-patch' ? itemsAt(root) : [])
      .filter((operation) => named.has(stringAt(operation, 'path') ?? ' '))
      .map((operation) => source.originOf(operation)),
  );
  return { at, clause: "a JSON patch's operation does not fit its object" };
}
