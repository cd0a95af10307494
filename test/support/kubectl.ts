// A stand-in for kubectl, which answers from a list of objects. test/lab/audit.test.ts holds the same against a real one.
import { gzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { createHost } from '../../server/src/host/host';
import { LAST_APPLIED } from '../../server/src/predict/live';

const KINDS = [
  ['configmaps', 'v1', 'ConfigMap'],
  ['secrets', 'v1', 'Secret'],
  ['services', 'v1', 'Service'],
  ['deployments', 'apps/v1', 'Deployment'],
  ['replicasets', 'apps/v1', 'ReplicaSet'],
  ['jobs', 'batch/v1', 'Job'],
];
/** The most that it gives at once, whatever is asked for. */
const PAGE = 3;

export const FORBIDDEN = 'Error from server (Forbidden): it is forbidden';

/** `refuse` gets each command, and may give what kubectl is to fail with. */
export function standInKubectl(objects, refuse: (command: string) => string | undefined = () => undefined) {
  const commands: string[] = [];
  const host = createHost();
  const run = async (program, args, ...rest) => {
    if (program !== 'kubectl') return host.run(program, args, ...rest);
    const command = decodeURIComponent(args.join(' '));
    commands.push(command);
    const stderr = refuse(command) ?? '';
    return { status: stderr ? 1 : 0, stdout: Buffer.from(stderr ? '' : answer(objects, args)), stderr };
  };
  return { host: { ...host, run }, commands };
}

function answer(objects, [verb, flag, path]: string[]): string {
  if (verb === 'config') return 'prod\n';
  if (verb === 'api-resources')
    return KINDS.map(([plural, api, kind]) => `${plural}   ${api}   true   ${kind}\n`).join('');
  if (flag !== '--raw') return '';
  const { pathname, searchParams } = new URL(path, 'stand-in:/');
  const [, namespace, plural] = /(?:\/namespaces\/([^/]+))?\/([^/]+)$/.exec(pathname);
  const kind = KINDS.find(([name]) => name === plural)?.[2];
  const isSelected = ({ labels = {} }) =>
    (searchParams.get('labelSelector')?.split(',') ?? []).every((term) => {
      const [name, value] = term.split(/!?=/);
      return (labels[name] === value) !== term.includes('!=');
    });
  const all = objects.filter(
    (each) =>
      each.kind === kind &&
      (namespace ?? each.metadata.namespace) === each.metadata.namespace &&
      isSelected(each.metadata),
  );
  const start = Number(searchParams.get('continue') ?? 0);
  const metadata = start + PAGE < all.length ? { continue: String(start + PAGE) } : {};
  return JSON.stringify({ metadata, items: all.slice(start, start + PAGE) });
}

/** An object as `manager` has stored it, in `default` unless it names a namespace. */
export function stored(manifest: string, manager: string, { operation = 'Update', ...metadata } = {}) {
  const object = parse(manifest);
  const managedFields = [{ manager, operation, fieldsV1: {} }];
  return { ...object, metadata: { namespace: 'default', ...object.metadata, uid: '1', managedFields, ...metadata } };
}

/** As `kubectl apply` has left it. `held` is what the object holds, where that differs. */
export function applied(manifest: string, held = manifest) {
  const annotations = { ...parse(held).metadata.annotations, [LAST_APPLIED]: JSON.stringify(parse(manifest)) };
  return stored(held, 'kubectl-client-side-apply', { annotations });
}

interface Revision {
  name?: string;
  namespace?: string;
  version?: number;
  status?: string;
  storage?: 'Secret' | 'ConfigMap';
  /** The values that the user gave. */
  config?: object;
  hooks?: object[];
  apply_method?: 'ssa';
}

/** Helm's record of one revision of the chart `api`. */
export function helmRecord(manifest: string, revision: Revision = {}) {
  const {
    name = 'api',
    namespace = 'default',
    version = 1,
    status = 'deployed',
    storage = 'Secret',
    ...rest
  } = revision;
  const record = { name, namespace, manifest, chart: { metadata: { name: 'api', version: '1.0.0' } }, ...rest };
  const packed = gzipSync(JSON.stringify(record)).toString('base64');
  const labels = { owner: 'helm', name, status, version: String(version) };
  return {
    apiVersion: 'v1',
    kind: storage,
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, namespace, labels },
    data: { release: storage === 'Secret' ? btoa(packed) : packed },
  };
}

/** The record of a release of one object, and that object. */
export function release(manifest: string, { held = manifest, ...revision }: Revision & { held?: string } = {}) {
  const { name = 'api', namespace = 'default' } = revision;
  const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
  const operation = revision.apply_method ? 'Apply' : 'Update';
  return [helmRecord(manifest, revision), stored(held, 'helm', { operation, namespace, annotations })];
}
