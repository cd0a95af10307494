import type { Cluster } from '../../cluster/cluster';
import type { DeployMethod } from '../../kube/deploy';
import type { AuditGroup, Gap } from './group';
import { auditOthers } from './owners';
import { auditRelease, type ReleaseAudit } from './release';
import { findScope, readKinds, readReleases } from './scope';

export interface AuditRequest {
  readonly namespaces?: readonly string[];
  readonly method: DeployMethod;
  onProgress?(step: string): void;
}

export interface Audit {
  readonly context: string;
  /** Every release, and every other owner that has a finding. */
  readonly groups: readonly AuditGroup[];
  /** What was not read, apart from what a group says of itself. */
  readonly gaps: readonly Gap[];
  readonly objects: number;
  /** Whether a release holds a Secret, whose live object is never read. */
  readonly hasSecrets: boolean;
}

/** Throws `UsageError`. */
export async function auditCluster(cluster: Cluster, { namespaces, method, onProgress }: AuditRequest): Promise<Audit> {
  const scope = await findScope(cluster, namespaces, method);
  const auditReleases = async (): Promise<{ audits: ReleaseAudit[]; gaps: Gap[] }> => {
    const { releases, gaps } = await readReleases(scope);
    const audits: ReleaseAudit[] = [];
    for (const release of releases) {
      onProgress?.(`Checking release ${audits.length + 1} of ${releases.length}: ${release.name}`);
      audits.push(await auditRelease(scope, release));
    }
    return { audits, gaps };
  };
  const [{ audits, gaps }, kinds] = await Promise.all([auditReleases(), readKinds(scope)]);
  const released = { groups: audits.map(({ group }) => group), keys: new Set(audits.flatMap(({ keys }) => keys)) };
  const others = await auditOthers(scope, kinds.listings, released, (done, total) =>
    onProgress?.(`Checking object ${done + 1} of ${total}`),
  );
  const sortKey = ({ release, namespace = '', kind, name }: AuditGroup): string =>
    [release ? 0 : 1, namespace, kind, name].join(' ');
  return {
    context: cluster.context,
    groups: [...released.groups, ...others.groups].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1)),
    gaps: [...scope.gaps, ...gaps, ...kinds.gaps],
    objects: released.keys.size + others.count,
    hasSecrets: audits.some(({ hasSecret }) => hasSecret),
  };
}
