import type { Random } from './random';

/** How to make the entries of one list. */
export interface Recipe {
  /** The field that twins share. None for a list of scalars. */
  key?: string;
  /** True where an object with twins can be created, so that they are worth making often. */
  holdsTwins?: boolean;
  /** An entry with the key numbered `id`. */
  make(random: Random, id: number): unknown;
}

const protocol = (r: Random) =>
  r.pick({}, { protocol: 'TCP' }, { protocol: 'UDP' }, { protocol: 'UDP' }, { protocol: 'SCTP' });
const named = (prefix: string, more = (_random: Random) => ({})): Recipe => ({
  key: 'name',
  make: (r, id) => ({ name: `${prefix}${id}`, ...more(r) }),
});
const texts = (spell: (id: number) => string): Recipe => ({ holdsTwins: true, make: (_random, id) => spell(id) });

export const NOTHING = {
  apiGroups: ['nothing.example.com'],
  apiVersions: ['v1'],
  operations: ['CREATE'],
  resources: ['nothings'],
};
export const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1024Mi' } } };

const envSource = (r: Random) =>
  r.pick<object>(
    { fieldRef: { fieldPath: r.pick('metadata.name', 'status.podIP'), ...r.maybe(0.3, { apiVersion: 'v1' }) } },
    { secretKeyRef: { name: r.pick('one', 'two'), key: 'key', ...r.maybe(0.3, { optional: r.chance(0.5) }) } },
    { configMapKeyRef: { name: 'one', key: r.pick('one', 'two') } },
    { resourceFieldRef: { resource: 'limits.cpu', ...r.maybe(0.5, { divisor: r.pick<unknown>('1m', 1) }) } },
  );

const volumeSource = (r: Random) =>
  r.pick<object>(
    {},
    { emptyDir: {} },
    { emptyDir: { medium: r.pick('Memory', ''), ...r.maybe(0.5, { sizeLimit: r.pick('0.5Gi', '1000M') }) } },
    { configMap: { name: r.pick('one', 'two'), ...r.maybe(0.3, { defaultMode: 256 }) } },
    { secret: { secretName: 'one', ...r.maybe(0.3, { items: [{ key: 'key', path: r.pick('one', 'two') }] }) } },
    { hostPath: { path: '/data', ...r.maybe(0.3, { type: 'Directory' }) } },
    { persistentVolumeClaim: { claimName: 'one', ...r.maybe(0.5, { readOnly: r.chance(0.5) }) } },
    { projected: { sources: [{ serviceAccountToken: { path: 'token' } }] } },
    { downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } },
    { csi: { driver: 'one.example.com', ...r.maybe(0.5, { readOnly: false }) } },
    { ephemeral: { volumeClaimTemplate: { spec: CLAIM } } },
  );

export const RECIPES = {
  env: {
    ...named('VAR_', (r) =>
      r.chance(0.2) ? { valueFrom: envSource(r) } : r.maybe(0.95, { value: r.pick('a', 'b', 'c', 'd', 'e', '') }),
    ),
    holdsTwins: true,
  },
  containerPorts: {
    key: 'containerPort',
    holdsTwins: true,
    // 80, 880, 1680 and so on sort otherwise as text than as numbers.
    make: (r, id) => ({
      containerPort: 80 + id * 800,
      ...protocol(r),
      ...r.maybe(0.5, { name: `port${r.below(40)}` }),
      ...r.maybe(0.12, {
        hostPort: r.pick(80 + id * 800, 7000 + r.below(9)),
        ...r.maybe(0.2, { hostIP: '192.0.2.1' }),
      }),
    }),
  },
  volumeMounts: {
    key: 'mountPath',
    make: (r, id) => ({
      mountPath: `/mount/${id}`,
      name: r.pick('fixed0', 'fixed1'),
      ...r.maybe(0.4, { readOnly: r.chance(0.5) }),
      ...r.maybe(0.3, r.pick<object>({ subPath: 'one' }, { subPath: 'two' }, { subPathExpr: '$(VAR_0)' })),
    }),
  },
  volumeDevices: { key: 'devicePath', make: (r, id) => ({ devicePath: `/dev/disk${id}`, name: `disk${r.below(3)}` }) },
  claims: {
    key: 'name',
    holdsTwins: true,
    make: (r, id) => ({ name: `claim${id % 2}`, ...r.maybe(0.9, { request: `request${r.below(9)}` }) }),
  },
  containers: named('app', (r) => ({ image: `example.com/app:${r.below(3)}` })),
  initContainers: named('init', (r) => ({ image: `example.com/init:${r.below(3)}` })),
  volumes: named('volume', volumeSource),
  hostAliases: {
    key: 'ip',
    holdsTwins: true,
    make: (r, id) => ({ ip: `192.0.2.${id + 1}`, hostnames: [r.pick('one', 'two', 'three')] }),
  },
  imagePullSecrets: {
    key: 'name',
    holdsTwins: true,
    make: (r, id) => ({ name: r.chance(0.03) ? '' : `registry${id}` }),
  },
  resourceClaims: named('extra', (r) =>
    r.pick<object>({ resourceClaimName: 'one' }, { resourceClaimTemplateName: 'one' }),
  ),
  schedulingGates: named('example.com/gate'),
  topologySpreadConstraints: {
    key: 'topologyKey',
    holdsTwins: true,
    make: (r, id) => ({
      topologyKey: `zone${id}`,
      maxSkew: 1 + r.below(3),
      ...r.pick<object>(
        { whenUnsatisfiable: 'DoNotSchedule', ...r.maybe(0.3, { minDomains: 2 }) },
        { whenUnsatisfiable: 'ScheduleAnyway' },
      ),
      ...r.maybe(0.5, { labelSelector: { matchLabels: { [r.pick('app', 'tier')]: 'demo' } } }),
    }),
  },
  servicePorts: {
    key: 'port',
    holdsTwins: true,
    make: (r, id) => ({
      port: 53 + id * 400,
      ...protocol(r),
      ...r.maybe(0.97, { name: `port${r.below(60)}` }),
      ...r.maybe(0.6, { targetPort: r.pick<unknown>(8080, 9090, 'web') }),
      ...r.maybe(0.1, { appProtocol: 'http' }),
    }),
  },
  finalizers: texts((id) => `example.com/hold${id}`),
  ownerReferences: {
    key: 'uid',
    holdsTwins: true,
    make: (r, id) => ({
      uid: `uid-${id}`,
      apiVersion: 'v1',
      kind: 'ConfigMap',
      name: r.pick('one', 'two', 'three'),
      ...r.maybe(0.25, { controller: r.chance(0.5) }),
    }),
  },
  secrets: { ...named('secret', (r) => r.maybe(0.4, { namespace: r.pick('one', 'two') })), holdsTwins: true },
  // These match no request, so the server never calls them.
  webhooks: named('hooks.example.com', (r) => ({
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: r.chance(0.2)
      ? { url: 'https://webhook.invalid' }
      : { service: { namespace: 'default', name: 'none' } },
    ...r.maybe(0.5, { rules: [NOTHING] }),
    ...r.maybe(0.5, { timeoutSeconds: r.pick(5, 10) }),
    ...r.maybe(0.2, { objectSelector: { matchLabels: { app: 'demo' } } }),
  })),
  matchConditions: named('condition', (r) => ({ expression: r.pick('true', 'false') })),
  variables: { ...named('variable', (r) => ({ expression: String(r.below(3)) })), holdsTwins: true },
  validationActions: { make: (_random, id) => ['Audit', 'Warn'][id % 2] },
  addresses: texts((id) => `192.0.2.${id + 1}`),
  words: texts((id) => `word${id}`),
  volumeLifecycleModes: texts((id) => ['Persistent', 'Ephemeral'][id % 2]),
  drivers: { key: 'name', make: (_random, id) => ({ name: `driver${id}.example.com`, nodeID: `node${id}` }) },
  listeners: {
    key: 'port',
    holdsTwins: true,
    make: (r, id) => ({ port: 80 + id, ...protocol(r), ...r.maybe(0.5, { weight: r.below(3) }) }),
  },
  headers: named('header', (r) => r.maybe(0.8, { value: r.pick('a', 'b', '') })),
  tags: { make: (_random, id) => `tag${id}` },
} satisfies Record<string, Recipe>;
