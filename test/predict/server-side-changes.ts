import { deployment, service } from './objects';

const widget = (spec) => ({ apiVersion: 'random.example.com/v1', kind: 'Widget', metadata: {}, spec });
const titled = (spec) => widget({ title: 'demo', ...spec });
const listener = (headers) => titled({ listeners: [{ port: 80, headers }] });

const slice = (fields, ports?) => (addresses) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: {},
  addressType: 'IPv4',
  endpoints: [{ addresses, ...fields }],
  ports,
});
const addressRemoved = (make) => [make(['192.0.2.1', '192.0.2.2']), make(['192.0.2.1'])];

const { spec: workload } = deployment({});
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, volumeMode: 'Filesystem' };
const statefulSet = (fields) => ({
  ...deployment({}),
  kind: 'StatefulSet',
  spec: { ...workload, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim, ...fields }] },
});
const SPELLED_OUT = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: { phase: 'Pending' } };
const unchanged = (object) => [object, object];

const probe = (fields) => deployment({ livenessProbe: { tcpSocket: { port: 80 }, ...fields } });
const INGRESS = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: {},
  spec: { defaultBackend: { resource: { kind: 'ConfigMap', name: 'demo' } } },
};

const udp = { name: 'udp', port: 53, protocol: 'UDP' };
/** The UDP half is given the node port of the TCP half, which then goes. Random changes never pin this one. */
export const SHARED_NODE_PORT = [[udp, { name: 'tcp', port: 53, nodePort: 30015 }], [udp]].map((ports) =>
  service(ports, 'NodePort'),
);

export const SERVER_SIDE_MODES = ['server-side', 'apply-then-server-side', 'helm3-then-helm4-server-side'] as const;

/** Changes that nulls and defaults decide, with the verdict in each of those modes. test/lab runs them on the server. */
export const SERVER_SIDE_CHANGES = [
  ['a keyed list becomes null', listener([]), titled({ listeners: null }), 'rejected diverged rejected'],
  ['a set becomes null', titled({ tags: ['a'] }), titled({ tags: null }), 'rejected diverged rejected'],
  ['an inner list becomes null', listener([{ name: 'a' }]), listener(null), 'rejected diverged rejected'],
  ['an empty list becomes null', titled({ tags: [] }), titled({ tags: null }), 'rejected rejected rejected'],
  ['a nullable list becomes null', titled({ notes: ['a'] }), titled({ notes: null }), 'ok ok ok'],
  ['a nullable list is added as null', titled({}), titled({ notes: null }), 'ok ok ok'],
  ['a plain list becomes null', titled({ env: [{}] }), titled({ env: null }), 'rejected rejected rejected'],
  ['a null list is added', titled({}), titled({ tags: null }), 'rejected rejected rejected'],
  ['the mapping around a list becomes null', widget({ tags: ['a'] }), widget(null), 'rejected diverged rejected'],
  ['the mapping around a list is emptied', widget({ tags: ['a'] }), widget({}), 'rejected diverged rejected'],
  ['a list is emptied', titled({ tags: ['a'] }), titled({ tags: [] }), 'ok ok ok'],
  ['the only list is emptied', widget({ tags: ['a'] }), widget({ tags: [] }), 'ok ok ok'],
  ['an empty list is removed', titled({ tags: [] }), titled({}), 'ok ok ok'],
  [
    'finalizers become null',
    { ...titled({}), metadata: { finalizers: ['example.com/hold'] } },
    { ...titled({}), metadata: { finalizers: null } },
    'ok ok ok',
  ],
  ['an endpoint has no conditions', ...addressRemoved(slice({})), 'ok rejected ok'],
  ['an endpoint has conditions', ...addressRemoved(slice({ conditions: { ready: true } })), 'ok ok ok'],
  [
    'an endpoint port has no protocol',
    ...addressRemoved(slice({ conditions: {} }, [{ name: 'a', port: 80 }])),
    'ok rejected ok',
  ],
  [
    'an endpoint port has no name',
    ...addressRemoved(slice({ conditions: {} }, [{ port: 80, protocol: 'TCP' }])),
    'ok rejected ok',
  ],
  ['a backend has no apiGroup', ...unchanged(INGRESS), 'ok rejected ok'],
  ['a probe gets a period', probe({}), probe({ periodSeconds: 5 }), 'ok rejected ok'],
  ['replicas are stated', deployment({}), { ...deployment({}), spec: { ...workload, replicas: 2 } }, 'ok rejected ok'],
  ['a node port was shared', ...SHARED_NODE_PORT, 'ok ok ok'],
  ['a claim template has no status', ...unchanged(statefulSet({})), 'ok rejected ok'],
  ['a claim template has every default', ...unchanged(statefulSet(SPELLED_OUT)), 'ok ok ok'],
].map(([title, before, after, verdicts]) =>
  // Through JSON, so that no field is undefined.
  JSON.parse(JSON.stringify({ title, before, after, verdicts: verdicts.split(' ') })),
);
