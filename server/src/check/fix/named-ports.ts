import { resourcesInFile, textOf } from '../../deployment/context';
import type { Rendering } from '../../deployment/rendering';
import { chartOwning } from '../../helm/chart/layout';
import type { Resource } from '../../kube/resource';
import { resolve } from '../../references/occurrence';
import { symbolsIn } from '../../references/symbols';
import type { FixScope } from './effects';

/** The fixes of one scope are tried in turn, and mostly ask about the same objects. */
interface PortUses {
  /** Undefined where the objects are all in plain files, so that it holds for each of those. */
  readonly rendering: Rendering | undefined;
  /** By name, the objects whose port of that name is used. */
  readonly owners: Map<string, ReadonlySet<Resource | string>>;
  symbols?: { readonly files: string; readonly index: ReturnType<typeof symbolsIn> };
}

const usesByScope = new WeakMap<FixScope, PortUses>();

/** Whether something in a rendering, or in any manifest, names a port of one of its objects. */
export function isPortNamed(scope: FixScope, rendering: Rendering, owner: Resource, name: string): boolean {
  const { context } = scope;
  const { from, file: own, table, resources } = rendering;
  const isPlain =
    from.kind === 'file' &&
    !table(owner.apiVersion, owner.kind).isCustom &&
    !chartOwning(context.files, own) &&
    context.inventory.listFiles(context).includes(own) &&
    resources.every(({ source }) => !source.inputOf);
  // Each reading of a file gives new objects.
  const idOf = (resource: Resource): Resource | string =>
    isPlain ? JSON.stringify(resource.source.originOf(resource.root)) : resource;
  let uses = usesByScope.get(scope);
  if (!uses || uses.rendering !== (isPlain ? undefined : rendering)) {
    usesByScope.set(scope, (uses = { rendering: isPlain ? undefined : rendering, owners: new Map() }));
  }
  if (!uses.owners.has(name)) {
    const files = (from.kind === 'overlay' ? [] : context.inventory.listFiles(context)).filter(
      (file) => (isPlain || file !== own) && textOf(context, file).includes(name) && !chartOwning(context.files, file),
    );
    if (uses.symbols?.files !== files.join('\0')) {
      const written = files.flatMap((file) => resourcesInFile(context, file));
      uses.symbols = { files: files.join('\0'), index: symbolsIn(table, [...(isPlain ? [] : resources), ...written]) };
    }
    const used = (uses.symbols.index.get(name) ?? []).flatMap((each) =>
      each.role === 'reference' ? resolve(each) : [],
    );
    const ports = used.filter((each) => each.scope.kind.endsWith('port'));
    uses.owners.set(name, new Set(ports.map(({ resource }) => idOf(resource))));
  }
  return uses.owners.get(name)?.has(idOf(owner)) === true;
}
