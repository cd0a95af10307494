import { basename } from 'pathe';
import type { TracedDocument } from '../kube/resource';
import { itemsAt, stringAt, writtenChildren, type YamlNode } from '../syntax/yaml/tree';
import type { Problem } from '../base/problem';
import { quoted } from '../base/quote';
import { type SourceSpan } from '../base/span';
import type { Input } from './marks';
import { PIPE_THE_BUILD, type Unavailable } from './omissions';
import type { BuildPlan, GatheredKustomization } from './plan';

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
  const at = cause.at ?? listing ?? plan.at;
  const missing = findMissingInput(plan, error, listing);
  const copies = findCopies(plan.inputs, error);
  if (!missing) return { at, reason: `kustomize cannot build this: ${cause.clause}.`, kind: 'broken', copies };
  return {
    at,
    reason: `The overlay was not built: ${missing.cause}. ${missing.remedy}`,
    kind: 'out-of-reach',
    need: 'overlay-part',
  };
}

/** The listed file that a build failed on, where that is only because a deploy decrypts it or fills it in first. */
export function findUnpreparedFile(plan: BuildPlan, error: string): (Unavailable & { at: SourceSpan }) | undefined {
  const at = lastListing(plan, error);
  const sources = plan.inputs.filter(({ listedAt }) => listedAt === at).map(({ source }) => source);
  const unavailable = findPreparation(error, sources);
  return at && unavailable && sources.length > 0 ? { ...unavailable, at } : undefined;
}

/** What a deploy may supply before it builds. */
function findMissingInput(plan: BuildPlan, error: string, listing: SourceSpan | undefined): Unavailable | undefined {
  if (/unknown flag|unknown field "(components|replacements|labels)"/.test(error))
    return { cause: 'the installed kustomize or kubectl is too old for it', remedy: 'Install a newer one.' };
  const lacksChange = plan.omissions.some(({ effect }) => effect === 'changes-objects');
  const mayNeedOmitted =
    (plan.omissions.length > 0 && NEEDS_OTHER_INPUT.test(error)) ||
    (findFailedKustomization(plan, error)?.isPartial === true && NEEDS_OTHER_OBJECT.test(error)) ||
    // A patch that was left out may add the path, or rename or delete the object.
    (lacksChange && (OPERATION_FAILED.test(error) || /already registered id|ID conflict/.test(error)));
  if (mayNeedOmitted) return { cause: 'this may depend on a part that is not available', remedy: PIPE_THE_BUILD };
  const blamed = /cannot unmarshal string/.test(error)
    ? plan.kustomizations
    : plan.inputs.filter(({ listedAt }) => listedAt === listing).map(({ source }) => source);
  return findPreparation(error, blamed);
}

const NEEDS_OTHER_INPUT =
  /replacement|fieldPath|nothing selected by|field specified in var|cannot be mapped to a field/;
const NEEDS_OTHER_OBJECT = /no matches for Id|does not exist; cannot merge|does not match a config/;
const OPERATION_FAILED = /operation does not apply|error in (add|remove|replace|move|copy) for path|testing value/;

function findPreparation(error: string, blamed: readonly TracedDocument[]): Unavailable | undefined {
  const holds = (pattern: RegExp): boolean => blamed.some(({ document }) => pattern.test(document.text));
  if (/ENC\[AES256_GCM/.test(error) || holds(/^sops:/m))
    return { cause: 'a file is encrypted with SOPS', remedy: 'Decrypt it to check it.' };
  if (/already registered id|already defined/.test(error) || !holds(/\$\{\w|\{\{/)) return undefined;
  return { cause: 'it holds placeholders that another tool fills in', remedy: 'Fill them in to check it.' };
}

/** kustomize names the folders that it was in, from the outside inwards, but not the one that it started in. */
export function findFailedKustomization(
  { gathered, folder }: BuildPlan,
  error: string,
): GatheredKustomization | undefined {
  const text = error.replaceAll('\\', '/');
  const place = (path: string): number => text.lastIndexOf(`/${path}'`) + path.length;
  const named = [...gathered.keys()].filter((path) => text.includes(`/${path}'`));
  return gathered.get(named.sort((a, b) => place(a) - place(b)).at(-1) ?? folder);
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
  return { at, clause: `a mapping repeats the key ${quoted(name)}` };
}

/** Of more than two objects with that name, another namespace or a prefix may have told any two apart. */
function findCopies(inputs: readonly Input[], error: string): SourceSpan[] | undefined {
  const [, kind, name] = /already registered id: (\w+)\.[^/\s]*\/([^\s']+)\.[^\s'.]+/.exec(error) ?? [];
  const copies = inputs.filter(
    ({ role, root }) =>
      role === 'resource' && stringAt(root, 'kind') === kind && stringAt(root, 'metadata', 'name') === name,
  );
  return name && copies.length === 2 ? copies.map(({ source, root }) => source.originOf(root)) : undefined;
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
  if (!OPERATION_FAILED.test(error)) return undefined;
  const named = new Set(error.split(/[\s"':]+/));
  const [at] = inputs.flatMap(({ role, root, source }) =>
    (role === 'json-patch' ? itemsAt(root) : [])
      .filter((operation) => named.has(stringAt(operation, 'path') ?? ' '))
      .map((operation) => source.originOf(operation)),
  );
  return { at, clause: "a JSON patch's operation does not fit its object" };
}
