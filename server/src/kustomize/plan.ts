import type { TracedDocument } from '../kube/resource';
import type { YamlNode } from '../syntax/yaml/tree';
import type { Problem } from '../base/problem';
import type { SourceSpan } from '../base/span';
import type { Input } from './marks';
import type { Omission, Unavailable } from './omissions';
import type { WithheldSchema } from './schemas';

/**
 * A copy of everything that one build needs. Its kustomizations and plugin configurations are printed from what was
 * read here, with every path replaced by one inside the copy, so kustomize meets nothing that has not been examined.
 */
export interface BuildPlan {
  /** Where to say something about the whole build. */
  readonly at: SourceSpan;
  /** The folder to build, in the copy. */
  readonly folder: string;
  readonly copy: Map<string, Uint8Array>;
  /** For each file and folder of the copy, the line that brought it in. */
  readonly listings: Map<string, SourceSpan>;
  readonly inputs: Input[];
  readonly kustomizations: TracedDocument[];
  /** By their folders in the copy. */
  readonly gathered: Map<string, GatheredKustomization>;
  /** The files whose text a generator puts into a ConfigMap or a Secret. */
  readonly generatorFiles: string[];
  readonly withheldSchemas: WithheldSchema[];
  /** The names of the CRDs whose schemas the build may read or change. */
  readonly usedSchemas: Set<string>;
  readonly omissions: Omission[];
  /** What went wrong or was assumed in the render of a chart. */
  readonly chartProblems: Problem[];
  /** True where a chart's objects are kept from the `namespace` of a kustomization. */
  hasMarkedChart: boolean;
  /** With any of these, there is nothing to build. */
  readonly faults: Problem[];
}

export interface GatheredKustomization {
  readonly folderInCopy: string;
  /** Undefined for an empty file. */
  readonly holder: TracedDocument | undefined;
  /** Its `namespace`, or else that of the nearest one that lists it. */
  readonly namespace: string | undefined;
  /** Paths in the copy, to list after its own resources. */
  readonly generatedResources: string[];
  /** For a component, the first kustomization that lists it. */
  readonly parent: GatheredKustomization | undefined;
  /** True where an object that it works on may be missing from the copy, or may have another name there. */
  isPartial: boolean;
  /** True for a component that is listed more than once. All its users share one copy of it. */
  isSharedComponent: boolean;
  /** The patches with no `target`. Each names its own object, and kustomize fails if that is absent. */
  readonly namedPatches: { readonly id: string; readonly root: YamlNode | undefined }[];
}

/** What earlier runs of a build failed on, by `entryId`. */
export interface Exclusions {
  /** Patches, and items of a kustomization's lists, that need an object which is not in the copy. */
  readonly entries: Set<string>;
  /** Listed files that kustomize cannot read as they are. */
  readonly files: Map<string, Unavailable>;
  /** The names of the CRDs whose schemas must be in the copy. */
  readonly builtSchemas: Set<string>;
  /** Set to build as kustomize did before 5.8, which kept `namespace` from Helm and then set it on Helm's output. */
  overridesChartNamespaces?: true;
}

/** The same for one entry in every run of a build. */
export function entryId(holder: TracedDocument, entry: YamlNode): string {
  // The entries that a tool computes can all have one origin.
  return `${placeId(holder.originOf(entry))}:${entry.start}`;
}

export function placeId({ file, start }: SourceSpan): string {
  return `${file}:${start}`;
}
