import { itemsAt, pairsAt, stringAt, type Scalar, type YamlNode } from '../syntax/yaml/tree';

type Role =
  /** A file of objects, or a folder with a kustomization. */
  | 'resource'
  | 'patch-file'
  | 'patch-text'
  | 'patch-file-or-text'
  /** Transformers, generators or validators: a file, a folder or inline text. */
  | 'configurations'
  /** `path` or `key=path`. */
  | 'generator-file'
  | 'generator-env'
  /** Any other file that kustomize reads. */
  | 'data';

/** A string of a kustomization, or of a built-in plugin's configuration, that kustomize loads. */
export interface FileReference {
  readonly role: Role;
  readonly scalar: Scalar & { readonly value: string };
  /** The top-level field that it is under. */
  readonly field: string;
  /** What to take out of the document to leave the reference out: an item of that field, or else the string. */
  readonly entry: YamlNode;
}

/** Field paths, where `*` is each item of a list. */
type RolesByPath = Readonly<Record<string, Role>>;

const GENERATOR: RolesByPath = { 'files.*': 'generator-file', 'envs.*': 'generator-env', env: 'generator-env' };
const PATCH: RolesByPath = { path: 'patch-file', patch: 'patch-text' };

const inEach = (list: string, fields: RolesByPath): RolesByPath =>
  Object.fromEntries(Object.entries(fields).map(([path, role]) => [`${list}.*.${path}`, role]));

/** In the order in which kustomize applies them. */
const KUSTOMIZATION: RolesByPath = {
  'resources.*': 'resource',
  'bases.*': 'resource',
  'crds.*': 'data',
  'configurations.*': 'data',
  'openapi.path': 'data',
  ...inEach('configMapGenerator', GENERATOR),
  ...inEach('secretGenerator', GENERATOR),
  'generators.*': 'configurations',
  'components.*': 'resource',
  'patchesStrategicMerge.*': 'patch-file-or-text',
  ...inEach('patches', PATCH),
  ...inEach('patchesJson6902', PATCH),
  'replacements.*.path': 'data',
  'transformers.*': 'configurations',
  'validators.*': 'configurations',
};

const FIELDS_WITHOUT_PATHS = `apiVersion kind metadata namePrefix nameSuffix namespace commonLabels labels
  commonAnnotations images imageTags replicas vars sortOptions generatorOptions buildMetadata helmGlobals`.split(/\s+/);

const HELM_FIELDS = ['helmCharts', 'helmChartInflationGenerator'];

/** The plugins inside kustomize that run no program. */
const BUILT_IN = new Map<string, RolesByPath>([
  ['ConfigMapGenerator', GENERATOR],
  ['SecretGenerator', GENERATOR],
  ['PatchTransformer', PATCH],
  ['PatchJson6902Transformer', { path: 'patch-file', jsonOp: 'patch-text' }],
  ['PatchStrategicMergeTransformer', { 'paths.*': 'patch-file-or-text', patches: 'patch-text' }],
  ['ReplacementTransformer', { 'replacements.*.path': 'data' }],
  ['ValueAddTransformer', { targetFilePath: 'data' }],
  ...'Annotations Hash ImageTag Label Namespace Prefix PrefixSuffix ReplicaCount SortOrder Suffix'
    .split(' ')
    .map((name): [string, RolesByPath] => [`${name}Transformer`, {}]),
]);

export function referencesOf(kustomization: YamlNode | undefined): FileReference[] {
  return collect(kustomization, KUSTOMIZATION);
}

/** Undefined for a plugin that would run a program, or that is not known. */
export function referencesOfPlugin(configuration: YamlNode): FileReference[] | undefined {
  const fields = BUILT_IN.get(stringAt(configuration, 'kind') ?? '');
  return fields && stringAt(configuration, 'apiVersion') === 'builtin' ? collect(configuration, fields) : undefined;
}

export function isHelmField(name: string): boolean {
  return HELM_FIELDS.some((field) => isSameField(field, name));
}

/** The items of a kustomization's list. */
export function itemsOfField(kustomization: YamlNode | undefined, field: string): YamlNode[] {
  return pairsAt(kustomization).flatMap(({ name, value }) => (isSameField(name, field) ? itemsAt(value) : []));
}

export function isKnownField(name: string): boolean {
  const known = [...FIELDS_WITHOUT_PATHS, ...HELM_FIELDS, ...Object.keys(KUSTOMIZATION)];
  return known.some((path) => isSameField(path.split('.')[0]!, name));
}

/** kustomize takes a field's name in any letter case. */
export function isSameField(a: string, b: string): boolean {
  return a.toUpperCase().toLowerCase() === b.toUpperCase().toLowerCase();
}

/** A path has neither a line break nor braces around it. */
export function isInline({ role, scalar }: FileReference): boolean {
  if (role === 'patch-text') return true;
  return (role === 'patch-file-or-text' || role === 'configurations') && /\n|^\s*\{/.test(scalar.value);
}

/** The path that a reference names, as it is written. */
export function pathOf({ role, scalar: { value } }: FileReference): string {
  return role === 'generator-file' ? value.slice(value.indexOf('=') + 1) : value;
}

export function isRemote(path: string): boolean {
  return /^(?:[a-z][\w+.-]+:\/\/|git::|[\w-]+@[\w.-]+[:/]|github\.com[:/])|\?(?:ref|version)=/i.test(path);
}

function collect(root: YamlNode | undefined, fields: RolesByPath): FileReference[] {
  const step = (node: YamlNode, name: string): readonly YamlNode[] =>
    name === '*' ? itemsAt(node) : pairsAt(node).flatMap((pair) => (isSameField(pair.name, name) ? [pair.value] : []));
  const follow = (start: YamlNode | undefined, names: readonly string[]): YamlNode[] =>
    names.reduce((nodes, name) => nodes.flatMap((node) => step(node, name)), start ? [start] : []);
  return Object.entries(fields).flatMap(([path, role]) => {
    const names = path.split('.');
    return follow(root, names.slice(0, 2)).flatMap((entry) =>
      follow(entry, names.slice(2))
        .filter((node): node is FileReference['scalar'] => Boolean(stringAt(node)))
        .map((scalar) => ({ role, scalar, field: names[0]!, entry })),
    );
  });
}
