import { basename } from 'pathe';
import type { Origin } from '../base/origin';
import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { ValuesLayer } from '../helm/render';
import type { Deploy, DeployMethod } from '../kube/deploy';
import type { RemoteUse } from '../remote/source';
import type { ReleaseSettings } from '../settings/schema';
import { itemsAt, pairsAt, scalarAt, type DataMap, type YamlNode } from '../syntax/yaml/tree';

export type Tool = 'helm' | 'kustomize' | 'argocd' | 'flux' | 'helmfile' | 'skaffold' | 'terraform';

/** A source, what is done to its output, and how the result is applied. It is plain data. */
export interface Deployment extends Declaration {
  /** Stable across edits and machines. */
  readonly id: string;
  /** The deployment whose output declares this one. */
  readonly parent?: string;
}

/** A deployment as its adapter gives it, before it has a place in the tree. */
export interface Declaration {
  readonly name: string;
  /** Tells it from the others of its tool that one file declares, such as `HelmRelease/shop/api`. */
  readonly localId: string;
  /** Its profile, environment or file, where one declaration stands for several deployments. */
  readonly variant?: string;
  /** Undefined for a plain file. */
  readonly tool: Tool | undefined;
  readonly declaredAt: SourceSpan;
  readonly source: ManifestsSource | ChartSource;
  readonly transforms: readonly Transform[];
  readonly deploy: DeclaredDeploy;
  /** Inferred: a chart's own values files, or an overlay or a file that nothing names. */
  readonly basis: 'declared' | 'inferred';
  /** What the declaration asks for, and is not here. */
  readonly problems: readonly Problem[];
  /** The remote sources that the declaration names, downloaded or not. */
  readonly remotes?: readonly RemoteUse[];
  /** The stand-ins, from `unknownValue`, that its values or objects may hold. No finding rests on one. */
  readonly unknowns?: readonly string[];
  /** The unknown values by which its tool's templates chose a branch. No finding rests on that choice. */
  readonly guesses?: readonly string[];
  /** The files of the objects that it refers to, such as its source. */
  readonly referencedFiles?: readonly string[];
  /** The plain file or kustomization at the top of its Flux cluster, from which references are looked for. */
  readonly clusterRoot?: string;
  /** Where a placeholder hides what it reads: globs, from the root, for the files in which a fix could matter to it. */
  readonly possibleInputs?: readonly string[];
  /** Set for one from an earlier run, which lacks its values and transforms: see `omitted-values.ts`. */
  readonly omitted?: { readonly needsKustomize: boolean; declareAgain(): Promise<Declaration> };
}

export interface DeclaredDeploy extends Deploy {
  /** The method of the first deploy, where that is stated apart. */
  readonly installMethod?: DeployMethod;
  /** Set where a client-side deploy replaces its objects. */
  readonly isForced?: boolean;
  /** What helmfile is given to deploy this release. There is no selector where none would pick it alone. */
  readonly helmfile?: { readonly file: string; readonly environment?: string; readonly selector?: string };
}

/** Files that are applied as they are, and kustomizations that are built. Flux can deploy both from one folder. */
export interface ManifestsSource {
  readonly kind: 'manifests';
  readonly files: readonly string[];
  readonly kustomizations: readonly string[];
  /** Set for a file that is a resource of overlays: their folders. It is checked as written, and they deploy it. */
  readonly partOf?: readonly string[];
  /** Set where the text was handed over as a manifest, so that any syntax error in it counts. */
  readonly mustParse?: boolean;
}

export interface ChartSource {
  readonly kind: 'chart';
  /** A folder or an archive; undefined where it is not here. */
  readonly chart: string | undefined;
  /** Where the chart is named. A finding goes there if the user can edit neither of its entries. */
  readonly namedAt: SourceSpan;
  /** The weakest first. */
  readonly values: readonly DeclaredValues[];
  /** Set where the first values stand in for the chart's own `values.yaml`. */
  readonly omitsDefaults?: boolean;
  readonly release: ReleaseSettings;
  /** For a chart's defaults: other ways to render it. If one works, the defaults are not meant to be deployed alone. */
  readonly alternatives?: readonly { readonly chart: string; readonly valuesFiles: readonly string[] }[];
  /** Set where its real deploy may have more values, so that a render that fails is not broken. */
  readonly mayLackValues?: boolean;
  /** Set for a values file that only its keys tie to the chart. If it fails on its own, it is not a deployment. */
  readonly isPairedByKeys?: boolean;
  /** Its values files that other deployments use too. */
  readonly sharedFiles?: { readonly withOtherCharts: readonly string[]; readonly withOtherLayers: readonly string[] };
  /** Set where `-f` or `--set` gave these values. */
  readonly isChosen?: boolean;
}

export type DeclaredValues = Exclude<ValuesLayer, { kind: 'node' }> | InlineValues;

/** Values that are written inside another object. */
export interface InlineValues {
  readonly kind: 'inline';
  readonly root: YamlNode;
  /** By `originKey` of each node. */
  readonly origins: Readonly<Record<string, Origin>>;
  /** Set where the object that holds them is usually applied client-side, which drops a null from it. */
  readonly mayLoseNulls?: boolean;
}

/** What a GitOps tool does to the output of a source. The kinds apply in this order. */
export type Transform = KustomizeTransform | Substitution | CommonMetadata;

/** Flux's `postBuild`. */
export interface Substitution {
  readonly kind: 'substitution';
  readonly variables: readonly Variable[];
  /** Set where any other variable is unknown. Otherwise those are empty. */
  readonly others?: UnknownSource;
  /** Set where any other variable is unknown, unless it has a default. */
  readonly unset?: UnknownSource;
}

export interface Variable {
  readonly name: string;
  /** Undefined where it is unknown. */
  readonly text?: string;
  readonly at?: SourceSpan;
  /** The stand-ins in `text`. */
  readonly unknowns?: readonly string[];
  readonly unknownIn?: UnknownSource;
}

/** Where variables come from that are not known. `cause` is a clause. */
export interface UnknownSource {
  readonly at: SourceSpan;
  readonly cause: string;
}

/** Labels and annotations for each object. They change no list, so only what is printed has them. */
export interface CommonMetadata {
  readonly kind: 'metadata';
  readonly metadata: DataMap;
}

/**
 * Fields that a tool adds to the kustomization of its source. Where the source has none, they go into one that lists
 * its files or its chart's output. Several of these run in turn, as Flux's post-renderers do.
 */
export interface KustomizeTransform {
  readonly kind: 'kustomize';
  readonly at: SourceSpan;
  /** What the paths in the fields count from. A source that is the kustomization of this folder gets them itself. */
  readonly folder: string;
  /** By their names in a kustomization. A list is appended to, `images` and `replicas` by name; a scalar replaces. */
  readonly fields: Readonly<Record<string, InlineValues>>;
  /** Set where a chart's hooks are not patched, as by a post-renderer of Helm 3. */
  readonly skipsHooks?: boolean;
}

/** What `-f` and `--set` say. */
export interface ChartValues {
  readonly valuesFiles: readonly string[];
  readonly set: readonly string[];
}

/** The name under which standard input appears, as if it were a file of the working folder. */
export const STANDARD_INPUT = '<stdin>';

export const NO_MANIFESTS: ManifestsSource = { kind: 'manifests', files: [], kustomizations: [] };

export function valuesFilesIn({ values }: Pick<ChartSource, 'values'>): string[] {
  return values.flatMap((layer) => (layer.kind === 'file' ? layer.file : []));
}

/** The file that stands for a deployment, and whose settings apply to it. */
export function mainFileOf({ tool, source, declaredAt }: Declaration): string {
  return (tool === 'helm' && source.kind === 'chart' ? valuesFilesIn(source).at(-1) : undefined) ?? declaredAt.file;
}

/** Its name, with what tells it from others of that name. */
export function labelDeployment(declaration: Declaration): string {
  const { name, variant, basis, source } = declaration;
  const values = basis === 'inferred' && source.kind === 'chart' ? valuesFilesIn(source).at(-1) : undefined;
  const detail = variant ?? (values && basename(values));
  return detail ? `${name} (${detail})` : name;
}

/** The kustomize transforms that do more than set a namespace. */
export function listChangingTransforms({ transforms }: Declaration): KustomizeTransform[] {
  const isSet = ({ root }: InlineValues): boolean =>
    itemsAt(root).length + pairsAt(root).length > 0 || !!scalarAt(root);
  return transforms
    .filter((transform) => transform.kind === 'kustomize')
    .filter(({ fields }) => Object.entries(fields).some(([name, value]) => name !== 'namespace' && isSet(value)));
}

export function needsKustomize(declaration: Declaration): boolean {
  const { source, omitted } = declaration;
  if (omitted) return omitted.needsKustomize;
  return (
    (source.kind === 'manifests' && source.kustomizations.length > 0) || listChangingTransforms(declaration).length > 0
  );
}
