import type { Steps } from '../kube/clashes';
import type { Data, DataMap } from '../kube/data';
import type { DeployMethod } from '../kube/deploy';
import type { KindSchema } from '../kube/shape';

export type DeployClient = 'helm' | 'kubectl';

export interface ObjectChange {
  readonly schema: KindSchema;
  /**
   * The manifest deployed earlier, or a live object with its last-applied annotation and field managers. Where it is
   * undefined, or a manifest that `deployedWith` refuses, the object is created afresh.
   */
  readonly before: DataMap | undefined;
  /** For a live `before`: its manifest in Helm's record, which then need not be guessed. */
  readonly released?: DataMap;
  readonly after: DataMap;
  readonly method: DeployMethod;
  readonly deployedWith: DeployMethod | 'create';
  /** By default kubectl, or Helm for a live object that Helm manages. */
  readonly tool?: DeployClient;
  readonly forceConflicts?: boolean;
  /** True for a hook that is created anew, so that `before` plays no part. */
  readonly isRecreated?: boolean;
  /** True where Argo CD must compare the live object with the manifest before it syncs. */
  readonly needsArgoDiff?: boolean;
  /** The path of a field of `after` that does not exist, where this deploy refuses that. The model knows no field names. */
  readonly unknownField?: string;
}

export interface Prediction {
  readonly verdict: 'ok' | 'diverged' | 'rejected';
  /** Set where a patch may hit either twin in a long list. The prediction is then the worst of the possible results. */
  readonly isWorstCase?: boolean;
  /** Names the list and the key, and never a value. */
  readonly error?: string;
  readonly refusal?: DeployRefusal;
  /** Whether running the same command again leaves the right object. Absent if it is right already, or not created. */
  readonly healsOnRepeat?: boolean;
  /** Each keyed list as it is stored afterwards, with containers cut down to name and image. */
  readonly lists: Record<string, Data[]>;
  readonly differences: Difference[];
  /** The manifest with the server's defaults. */
  readonly written: DataMap;
  /** The stored object in the same form: without what others added to a live object, or the server allocated. */
  readonly stored: DataMap | undefined;
}

export interface DeployRefusal {
  /** The list at fault, with the indexes of the manifest. Outside any keyed list, the field or the mapping. */
  readonly path: string;
  /** The way through the manifest to the field that is most to blame. The manifest may end before it. */
  readonly steps: Steps;
  /** The patch merge key of the entry at fault, or the name that is repeated. */
  readonly key?: string;
  readonly cause: RefusalCause;
  /** True where a fresh install of the manifest is refused too. */
  readonly isInManifest: boolean;
}

/**
 * - `repeat`: two entries share what must be unique.
 * - `invalid`: an entry is incomplete, ill-typed or at odds with itself or another list.
 * - `exclusive`: fields that exclude each other end up together.
 * - `patch`: the client-side patch cannot be made or applied.
 * - `diff`: Argo CD cannot compare a live object that holds a repeat under server-side apply, so it does not sync.
 * - `conflict`: another field manager owns a field that server-side apply would change.
 * - `immutable`: the list or field cannot change at all, as in a Job. Merge keys play no part in this one.
 * - `address`: a Service keeps the `clusterIP` that it was created with, be that `None` or an address.
 */
export type RefusalCause = 'repeat' | 'invalid' | 'exclusive' | 'patch' | 'diff' | 'conflict' | 'immutable' | 'address';

/** Of a keyed list; or of `spec.clusterIP`, as a list of one value or none. */
export interface Difference {
  readonly path: string;
  readonly orderOnly: boolean;
  readonly expected: Data[];
  readonly actual: Data[];
}
