import type { DataMap } from '../kube/data';
import { originOfName, resourcesIn, type Resource } from '../kube/resource';
import { isHelmManaged, isLiveObject, LAST_APPLIED } from '../predict/live';
import { dataOf } from '../rules/common/change';
import { RULES } from '../rules/registry';
import { fieldOf, stringAt } from '../syntax/yaml/tree';
import { groupBy } from '../base/group';
import type { Origin } from '../base/origin';
import { counted, quoted, shellWord, asCode } from '../base/quote';
import type { Deployment } from '../deployment/deployment';
import { resolveDeploy } from '../deployment/method';
import type { Context } from '../deployment/context';
import type { TracedFinding } from './finding';
import { ALL_RULES, runRules } from './run-rules';
import type { Rendering } from '../deployment/rendering';
import { notChecked } from './wording';

/** Undefined for a manifest. The quick test comes first, since nearly every resource is one. */
function liveDataOf(resource: Resource): DataMap | undefined {
  const hasServerFields = ['uid', 'resourceVersion', 'managedFields'].some((name) =>
    fieldOf(resource.root, 'metadata', name),
  );
  const data = hasServerFields ? dataOf(resource) : undefined;
  return data && isLiveObject(data) ? data : undefined;
}

/** Checks what was last applied to each live object, and that the object holds all of it. */
export function checkLastApplied(context: Context, deployment: Deployment, rendering: Rendering): TracedFinding[] {
  if (rendering.from.kind !== 'file') return [];
  let deployFor: ReturnType<typeof resolveDeploy> | undefined;
  return rendering.resources.flatMap((object) => {
    const resource = liveDataOf(object) ? lastAppliedOf(context, object) : undefined;
    if (!resource) return [];
    deployFor ??= resolveDeploy(context, deployment, rendering);
    const applied = { deployment, rendering, resource, deploy: deployFor(object) };
    return runRules(context, applied, ALL_RULES, { live: object }).map((finding) => ({
      ...finding,
      message: `In the last-applied annotation: ${finding.message}`,
      unused: undefined,
    }));
  });
}

function lastAppliedOf({ documents }: Context, { root, source }: Resource): Resource | undefined {
  const scalar = fieldOf(root, 'metadata', 'annotations', LAST_APPLIED);
  const json = stringAt(scalar)?.trimEnd();
  if (!scalar || !json) return undefined;
  const whole = source.originOf(scalar);
  // kubectl prints it as a block string, in which the JSON stands unchanged.
  const shift = source.document.text.slice(scalar.start, scalar.end).indexOf(json);
  const originOf = ({ start, end }: { start: number; end: number }): Origin => {
    const [from, to] = shift < 0 ? [0, 0] : [shift + start, shift + end];
    return { ...whole, start: whole.start + from, end: whole.start + to, precision: 'approximate' };
  };
  return resourcesIn({ document: documents.parse(json), originOf })[0];
}

/** A resource that bears on the comparison of Helm releases with the cluster. */
interface ReleasePart {
  readonly rendering: Rendering;
  readonly resource: Resource;
  readonly isLive: boolean;
}

function listReleaseParts(renderings: readonly Rendering[]): ReleasePart[] {
  return renderings
    .filter(({ from }) => from.kind === 'file')
    .flatMap((rendering) =>
      rendering.resources.flatMap((resource) => {
        const live = liveDataOf(resource);
        const isPart = live ? isHelmManaged(live) : resource.source.template !== undefined;
        return isPart ? { rendering, resource, isLive: live !== undefined } : [];
      }),
    );
}

/** Helm leaves no last-applied annotation, so its live objects are compared with `helm get all`, which has the hooks too. */
export function compareReleases(
  context: Context,
  deployment: Deployment,
  renderings: readonly Rendering[],
): TracedFinding[] {
  const parts = listReleaseParts(renderings);
  const nameOf = ({ resource }: ReleasePart): string => `${resource.kind}/${resource.name}`;
  const objects = groupBy(
    parts.filter((part) => part.isLive),
    nameOf,
  );
  const compared = new Set<ReleasePart>();
  const findings = parts.flatMap((declared) => {
    const { rendering, resource } = declared;
    const twins = (declared.isLive ? [] : (objects.get(nameOf(declared)) ?? [])).filter(
      (object) => resource.namespace === undefined || resource.namespace === object.resource.namespace,
    );
    // A manifest that omits its namespace could belong to either of two releases.
    const [twin] = twins;
    if (!twin || twins.length > 1) return [];
    compared.add(twin);
    const applied = {
      deployment,
      rendering,
      resource,
      deploy: resolveDeploy(context, deployment, rendering)(resource),
    };
    return [...runRules(context, applied, [RULES['entry-missing']], { live: twin.resource })];
  });
  const alone = [...objects.values()].flat().filter((object) => !compared.has(object));
  const commandFor = ({ resource: { root, namespace } }: ReleasePart): string => {
    const annotation = (name: string): string | undefined =>
      stringAt(root, 'metadata', 'annotations', `meta.helm.sh/${name}`);
    const where = annotation('release-namespace') ?? namespace ?? 'NAMESPACE';
    return `helm get all ${shellWord(annotation('release-name') ?? 'RELEASE')} -n ${shellWord(where)}`;
  };
  for (const [command, [{ resource }, ...others]] of groupBy(alone, commandFor)) {
    const subject =
      quoted(`${resource.kind}/${resource.name}`) +
      (others.length > 0 ? ` and ${counted(others.length, 'other object')}` : '');
    const reason =
      `Helm deployed ${subject}, and a live object can hold one entry where its release has two. ` +
      `Run ${asCode('mergelint audit')}, or check the output of ${asCode(command)} together with the objects of that namespace.`;
    const at = originOfName(resource);
    findings.push(notChecked(context, deployment.id, { at, kind: 'out-of-reach', reason }));
  }
  return findings;
}
