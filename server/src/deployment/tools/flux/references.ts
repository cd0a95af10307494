import { quoted } from '../../../base/quote';
import type { Resource } from '../../../kube/resource';
import { itemsAt, pairsAt, stringAt, toData, writtenChildren, type YamlNode } from '../../../syntax/yaml/tree';
import type { Context } from '../../context';
import { unknownsIn } from '../../unknowns';

/** The objects that a Flux object is deployed with, beyond those of its own Kustomization. */
export interface Cluster {
  /** `files` are those that may hold or generate the object. */
  find(files: readonly string[], fits: (resource: Resource) => boolean): Promise<Resource[]>;
  /** Set where the repository has other clusters, whose ConfigMaps must not be taken for its own. */
  readonly hasPeers: boolean;
}

/** A ConfigMap or a Secret, or a clause that says why there is none to read. */
export type DataObject =
  { readonly object: Resource } | { readonly object?: undefined; readonly cause: string; readonly isAbsent: boolean };

/** An object of a kind, in whose file a name is written. */
interface Wanted {
  readonly kind: string;
  readonly name: string;
  readonly fits: (resource: Resource) => boolean;
}

/** Finds what one Flux object refers to: among its siblings, then in its cluster, then as written in the repository. */
export class References {
  private readonly used = new Set<Resource>();

  constructor(
    private readonly context: Context,
    private readonly siblings: readonly Resource[],
    private readonly cluster: Cluster | undefined,
  ) {}

  /** The files that the objects found so far are written in. */
  get files(): string[] {
    const filesOf = ({ source, root }: Resource): string[] => {
      const visit = (node: YamlNode): string[] =>
        node.kind === 'scalar' ? [source.originOf(node).file] : writtenChildren(node).flatMap(visit);
      return visit(root);
    };
    return [...new Set([...this.used].flatMap(filesOf))];
  }

  /** The stand-ins that they hold. */
  get unknowns(): string[] {
    return [...this.used].flatMap(unknownsIn);
  }

  /** The sources that a reference in `holder` may mean. */
  async findSources(holder: Resource, reference: YamlNode | undefined): Promise<Resource[]> {
    const deployed = await this.findDeployed(readReference(holder, reference));
    return this.use(deployed.length > 0 ? deployed : this.findWritten(holder, reference));
  }

  /** The ArtifactGenerators that make the ExternalArtifact that a reference in `holder` means. */
  async findGenerators(holder: Resource, reference: YamlNode | undefined): Promise<Resource[]> {
    const { name, fits: isArtifact } = readReference(holder, reference);
    const kind = 'ArtifactGenerator';
    const fits = (each: Resource): boolean =>
      each.kind === kind &&
      itemsAt(each.root, 'spec', 'artifacts').some((artifact) =>
        isArtifact({ ...each, kind: 'ExternalArtifact', name: stringAt(artifact, 'name') ?? '' }),
      );
    return this.use(await this.findDeployed({ kind, name, fits }));
  }

  async findData(holder: Resource, reference: YamlNode): Promise<DataObject> {
    const { context, cluster } = this;
    const name = stringAt(reference, 'name') ?? '';
    const unread = (cause: string, isAbsent = false): DataObject => ({
      cause: `${stringAt(reference, 'kind') === 'Secret' ? 'Secret' : 'ConfigMap'} ${quoted(name)} ${cause}`,
      isAbsent,
    });
    let found = await this.findDeployed(readReference(holder, reference));
    if (found.length === 0) {
      if (context.inventory.findFilesNaming(context, name).length > 0 && !cluster?.hasPeers) {
        return unread('is generated or patched by an overlay that this cluster does not deploy');
      }
      found = cluster?.hasPeers ? [] : this.findWritten(holder, reference);
    }
    const [object] = this.use(found);
    if (!object) return unread(`is not in this repository${cluster?.hasPeers ? ' for this cluster' : ''}`, true);
    const contents = found.map(({ root }) =>
      JSON.stringify(
        ['data', 'stringData'].flatMap((field) => pairsAt(root, field).map(({ name, value }) => [name, toData(value)])),
      ),
    );
    return new Set(contents).size > 1 ? unread('is in this repository several times, with other data') : { object };
  }

  private async findDeployed({ kind, name, fits }: Wanted): Promise<Resource[]> {
    const { context } = this;
    const own = this.siblings.filter(fits);
    if (own.length > 0) return preferNamespaced(own);
    const files = [`${kind}/${name}`, name].flatMap((key) => context.inventory.findFilesNaming(context, key));
    return preferNamespaced((files.length > 0 && (await this.cluster?.find(files, fits))) || []);
  }

  private findWritten(holder: Resource, reference: YamlNode | undefined): Resource[] {
    const { kind, name, fits } = readReference(holder, reference);
    return this.context.inventory.findObjects(this.context, kind, name).filter(fits);
  }

  private use(found: Resource[]): Resource[] {
    for (const resource of found) this.used.add(resource);
    return found;
  }
}

function readReference(holder: Resource, reference: YamlNode | undefined): Wanted {
  const [kind = '', name = ''] = [stringAt(reference, 'kind'), stringAt(reference, 'name')];
  const wanted = stringAt(reference, 'namespace') ?? holder.namespace;
  const fits = (each: Resource): boolean =>
    each.kind === kind && each.name === name && (!each.namespace || !wanted || each.namespace === wanted);
  return { kind, name, fits };
}

/** One with no namespace may be anywhere, so it counts only where none is known to be in the right place. */
function preferNamespaced(found: Resource[]): Resource[] {
  return found.some(({ namespace }) => namespace) ? found.filter(({ namespace }) => namespace) : found;
}
