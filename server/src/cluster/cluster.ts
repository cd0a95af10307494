import { CLUSTER_LIMITS } from '../base/limits';
import { counted, quoted } from '../base/quote';
import { dataAt, isMap, listAt, textAt, type DataMap } from '../kube/data';
import { groupOf } from '../kube/resource';
import { isBuiltInGroup } from '../kube/schema/built-in';
import { findCurrentContext, Kubectl, parseJson, Unread, type KubectlHost } from './kubectl';
import { collectReleases, type ReleaseList } from './releases';
import { readApiSchemas, type ApiSchemas } from './schemas';

export interface ServedKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
}

/** The objects of one kind, in one namespace or in all. They are kept as text, which takes a third of the memory. */
export class Listing {
  private readonly texts = new Map<string, string>();

  add(object: DataMap): void {
    const part = (name: string): string => textAt(object, 'metadata', name) ?? '';
    this.texts.set(`${part('namespace')}/${part('name')}`, JSON.stringify(object));
  }

  /** The namespace and the name of each. */
  get names(): (readonly [string, string])[] {
    return Array.from(this.texts.keys(), (key) => [key.slice(0, key.indexOf('/')), key.slice(key.indexOf('/') + 1)]);
  }

  /** The objects of one name, in whichever namespace. */
  findAll(name: string): DataMap[] {
    return this.names.filter(([, each]) => each === name).map((names) => this.find(...names) as DataMap);
  }

  find(namespace: string | undefined, name: string): DataMap | undefined {
    const text = this.texts.get(`${namespace ?? ''}/${name}`);
    return text === undefined ? undefined : (parseJson(text) as DataMap);
  }
}

export interface ClusterOptions {
  /** By default kubectl's current one. */
  readonly context?: string;
  /** Gets what a login program prints while it waits for the user. */
  onPrompt?(text: string): void;
  /** After each page, with the number of objects read so far. */
  onPage?(plural: string, count: number): void;
}

/** Throws `UsageError`, as do the cluster's methods once the server or the login has gone. */
export async function openCluster(host: KubectlHost, options: ClusterOptions): Promise<Cluster> {
  const kubectl = new Kubectl(host, options.context ?? (await findCurrentContext(host)));
  await kubectl.logIn(options.onPrompt);
  const { table, unanswered } = await kubectl.listResources();
  const kinds = table.split(/\r?\n/).flatMap((line): ServedKind[] => {
    // The column of short names may be empty.
    const [, plural, apiVersion = '', namespaced, kind = ''] = /^(\S+) .*?(\S+) +(true|false) +(\S+)/.exec(line) ?? [];
    return plural ? [{ plural, apiVersion, kind, isNamespaced: namespaced === 'true' }] : [];
  });
  return new Cluster(kubectl, kinds, unanswered, options);
}

const SECRETS_ARE_NOT_READ = new Unread('forbidden', 'mergelint reads no Secret');

/** A cluster as it is first seen: nothing is asked twice. */
export class Cluster {
  private readonly kindsByName: ReadonlyMap<string, ServedKind>;
  private readonly listings = new Map<string, Promise<Listing | Unread>>();
  private readonly schemas = new Map<string, Promise<ApiSchemas | Unread>>();
  private readonly releases = new Map<string, Promise<ReleaseList>>();
  private namespace: Promise<string> | undefined;
  private count = 0;
  /** Whether each object that a check has looked for is there. */
  readonly sought = new Map<string, boolean>();

  constructor(
    private readonly kubectl: Kubectl,
    readonly kinds: readonly ServedKind[],
    /** The API versions that the cluster names, and whose kinds it could not tell. */
    readonly unanswered: readonly string[],
    private readonly options: ClusterOptions,
  ) {
    this.kindsByName = new Map(kinds.map((each) => [`${groupOf(each.apiVersion)}/${each.kind}`, each]));
  }

  get context(): string {
    return this.kubectl.context;
  }

  /** The context, where an advised command needs it to reach this cluster. */
  get chosenContext(): string | undefined {
    return this.options.context;
  }

  /** From now on it answers only from what it has read. */
  close(): void {
    this.kubectl.close();
  }

  /** How much of a repository runs here, which shows a wrong context. */
  describeSought(): string {
    const found = [...this.sought.values()].filter(Boolean).length;
    const rest = found < this.sought.size ? ' The others count as new.' : '';
    return `Found ${found} of ${counted(this.sought.size, 'object')} in context ${quoted(this.context)}.${rest}`;
  }

  /** Where an object goes that names no namespace. */
  findNamespace(): Promise<string> {
    return (this.namespace ??= this.kubectl.findNamespace());
  }

  async lacksNamespace(name: string): Promise<boolean> {
    const answer = await this.kubectl.get(`/api/v1/namespaces/${asSegment(name)}`);
    return answer instanceof Unread && answer.cause === 'not-served';
  }

  /** A kind in the version that a manifest names. Only a listing shows whether that version is served. */
  findKind(apiVersion: string, kind: string): ServedKind | Unread {
    const served = this.kindsByName.get(`${groupOf(apiVersion)}/${kind}`);
    if (served) return { ...served, apiVersion };
    return this.unanswered.includes(apiVersion)
      ? new Unread('failed', 'its API does not answer')
      : new Unread('not-served', 'the cluster does not serve it');
  }

  findSchemas(apiVersion: string): Promise<ApiSchemas | Unread> {
    return once(this.schemas, apiVersion, async () => {
      const answer = await this.kubectl.get(`/openapi/v3${pathOf(apiVersion)}`);
      return answer instanceof Unread ? answer : readApiSchemas(apiVersion, answer.data);
    });
  }

  /** In all namespaces where none is given. It holds no `status`, and nothing that Kubernetes makes of another object. */
  list(kind: ServedKind, namespace?: string): Promise<Listing | Unread> {
    if (kind.apiVersion === 'v1' && kind.kind === 'Secret') return Promise.resolve(SECRETS_ARE_NOT_READ);
    return once(this.listings, collectionPath(kind, namespace), async () => {
      const listing = new Listing();
      const query: Record<string, string> = kind.kind === 'ConfigMap' ? { labelSelector: 'owner!=helm' } : {};
      const unread = await this.readPages(kind, namespace, query, (item) => {
        // The items of a built-in list do not repeat their type.
        const object: DataMap = { apiVersion: kind.apiVersion, kind: kind.kind, ...item };
        delete object.status;
        if (!isDerived(object)) listing.add(object);
      });
      return unread ?? listing;
    });
  }

  /** The releases whose records are in one namespace, or in any. */
  listReleases(namespace: string | undefined): Promise<ReleaseList> {
    return once(this.releases, namespace ?? '', () =>
      collectReleases((storage, onRecord) => this.readHelmRecords(storage, namespace, onRecord)),
    );
  }

  /** Helm's records of every revision that still plays a part. No other Secret is ever asked for. */
  private readHelmRecords(
    kind: 'Secret' | 'ConfigMap',
    namespace: string | undefined,
    onRecord: (record: DataMap) => void,
  ): Promise<Unread | undefined> {
    const query = {
      labelSelector: 'owner=helm,status!=superseded',
      ...(kind === 'Secret' && { fieldSelector: 'type=helm.sh/release.v1' }),
    };
    const served = { apiVersion: 'v1', kind, plural: `${kind.toLowerCase()}s`, isNamespaced: true };
    return this.readPages(served, namespace, query, onRecord);
  }

  /** Each page is sized by the one before it, since an object may have 300 bytes or a million. */
  private async readPages(
    kind: ServedKind,
    namespace: string | undefined,
    query: Readonly<Record<string, string>>,
    onItem: (item: DataMap) => void,
  ): Promise<Unread | undefined> {
    const { firstPageObjects, firstPageLargeObjects, pageBytes, pageObjects } = CLUSTER_LIMITS;
    const mayBeLarge = ['Secret', 'ConfigMap', 'CustomResourceDefinition'].includes(kind.kind);
    let page: Record<string, string> = { limit: String(mayBeLarge ? firstPageLargeObjects : firstPageObjects) };
    for (;;) {
      const answer = await this.kubectl.get(
        `${collectionPath(kind, namespace)}?${new URLSearchParams({ ...query, ...page })}`,
      );
      if (answer instanceof Unread) return answer;
      if (dataAt(answer.data, 'items') === undefined) return new Unread('failed', 'the answer is not a list');
      const items = listAt(answer.data, 'items').filter(isMap);
      items.forEach(onItem);
      this.count += items.length;
      this.options.onPage?.(kind.plural, this.count);
      const next = textAt(answer.data, 'metadata', 'continue');
      if (!next) return undefined;
      const fitting = Math.ceil((pageBytes * Math.max(1, items.length)) / answer.bytes);
      page = { limit: String(Math.min(pageObjects, fitting)), continue: next };
    }
  }
}

/** The owner reference of whatever keeps an object up to date. */
export function controllerOf(object: DataMap): DataMap | undefined {
  return listAt(object, 'metadata', 'ownerReferences')
    .filter(isMap)
    .find(({ controller }) => controller === true);
}

/** Such an object is a copy of its owner's template, and often of an old one. */
function isDerived(object: DataMap): boolean {
  const controller = controllerOf(object);
  if (!controller) return false;
  const isCopy = ['Pod', 'ReplicaSet', 'Job'].includes(textAt(object, 'kind') ?? '');
  return isCopy || isBuiltInGroup(groupOf(textAt(controller, 'apiVersion') ?? ''));
}

function pathOf(apiVersion: string): string {
  return `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion.split('/').map(asSegment).join('/')}`;
}

function collectionPath({ apiVersion, plural, isNamespaced }: ServedKind, namespace: string | undefined): string {
  const scope = isNamespaced && namespace !== undefined ? `/namespaces/${asSegment(namespace)}` : '';
  return `${pathOf(apiVersion)}${scope}/${asSegment(plural)}`;
}

/** A manifest chooses these words, and none of them may lead to another path. No real name needs more. */
function asSegment(word: string): string {
  return /^[a-z\d][a-z\d.-]*$/.test(word) ? word : '-';
}

function once<Value>(known: Map<string, Promise<Value>>, key: string, read: () => Promise<Value>): Promise<Value> {
  const value = known.get(key) ?? read();
  known.set(key, value);
  return value;
}
