export const DEPLOY_METHODS = ['client-side', 'server-side', 'replace'] as const;
export type DeployMethod = (typeof DEPLOY_METHODS)[number];

/** How an object reaches the cluster, as far as that is known. */
export interface Deploy {
  readonly method?: DeployMethod;
  /** How the version that is running now was deployed, where that differs from `method`. */
  readonly deployedWith?: DeployMethod | 'create';
  /** Decides the words of a rollout step. Unknown for a plain manifest. */
  readonly tool?: 'helm' | 'argo-cd' | 'flux-helm' | 'flux-kustomize';
  /** The name of the Argo CD Application that syncs the object. */
  readonly application?: string;
  /** The cluster's version, where the settings or a release name it. */
  readonly kubeVersion?: string;
  /** What a command needs to reach an object that was read from a cluster. */
  readonly release?: string;
  readonly namespace?: string;
  readonly kubeContext?: string;
}
