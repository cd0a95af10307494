import type { Problem } from '../base/problem';
import type { Resource } from '../kube/resource';
import { resourcesInFile, type Context } from './context';
import type { Declaration, Transform } from './deployment';
import { declareAtEditablePlace } from './home';
import { listOverlayFiles } from './inputs';
import type { DeploymentOutput } from './render';
import { objectsIn } from './rendering';
import { ADAPTERS, LOOKED_UP_KINDS } from './tools/registry';

/** The deployments that the objects of another one declare. Throws `BadSettings`. */
export function declareChildren(context: Context, parent: Declaration, output: DeploymentOutput): Declaration[] {
  if (output.isIncomplete || (parent.source.kind === 'manifests' && parent.source.partOf)) return [];
  const namespace = parent.transforms.find((transform) => transform.kind === 'namespace')?.namespace;
  const unbuilt = output.renderings
    .slice(0, output.isUntransformed ? -1 : undefined)
    .filter(({ from }) => from.kind === 'overlay' && from.text === undefined);
  // An overlay that cannot be built still deploys what its files declare.
  const { resources: files } = listOverlayFiles(
    context,
    unbuilt.map(({ file }) => file),
  );
  const built = objectsIn(output.renderings);
  const objects = [...built, ...files.flatMap((file) => resourcesInFile(context, file))].map((resource) =>
    namespace === undefined ? resource : { ...resource, namespace },
  );
  return objects.flatMap((resource, index) =>
    ADAPTERS.flatMap((adapter) => adapter.declare?.(context, resource, objects) ?? []).map((child) => ({
      ...declareAtEditablePlace(parent, output.renderings, child),
      transforms: [...child.transforms, ...parent.transforms.flatMap((each) => inherited(each, resource, objects))],
      problems: [...child.problems, ...(index < built.length && !output.isUntransformed ? [] : [readAsWritten(child)])],
    })),
  );
}

/** What was not applied to the declaration of a child leaves that child's objects in doubt too. */
function inherited(transform: Transform, declaring: Resource, siblings: readonly Resource[]): Transform[] {
  if (transform.kind === 'namespace' || transform.kind === 'kustomize') return [];
  const isNamed = ({ kind, name }: Resource): boolean =>
    LOOKED_UP_KINDS.includes(kind) && declaring.source.document.text.includes(name);
  const used = [declaring, ...siblings.filter(isNamed)];
  if (transform.kind === 'substitution')
    return used.some(({ source }) => source.document.text.includes('${')) ? [{ ...transform, isInherited: true }] : [];
  return used.some(({ kind }) => transform.targetKinds?.includes(kind) ?? true)
    ? [{ ...transform, targetKinds: undefined }]
    : [];
}

function readAsWritten({ declaredAt }: Declaration): Problem {
  const reason =
    'This object was read without the patches of its overlay, which was not built. See why at the overlay.';
  return { at: declaredAt, kind: 'out-of-reach', need: 'transform', reason };
}
