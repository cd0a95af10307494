import type { Random } from './random';

/** Fields outside keyed lists that exclude each other, or that the server fills in. */
export interface Choice {
  /** The mapping that holds them. A number is an index. */
  at: string;
  names: string[];
  /** Some of those fields. A null is what users write to be rid of one. */
  make(random: Random): object;
}

const choice = (at: string, names: string, make: Choice['make']): Choice => ({ at, names: names.split(' '), make });

/** One of the fields; now and then with another as null, or with two. */
function oneOf(r: Random, fields: Record<string, unknown>) {
  const [name, other] = [r.pick(...Object.keys(fields)), r.pick(...Object.keys(fields))];
  return { ...r.maybe(0.15, { [other]: r.chance(0.25) ? fields[other] : null }), [name]: fields[name] };
}

const handlers = (r: Random) => ({
  exec: { command: [r.pick('one', 'two')] },
  httpGet: { port: r.pick(80, 81), ...r.maybe(0.5, { path: '/health' }) },
});
const probe = (r: Random) => ({
  ...oneOf(r, { ...handlers(r), tcpSocket: { port: r.pick(80, 81) }, grpc: { port: 80 } }),
  ...r.maybe(0.3, { periodSeconds: r.pick(5, 10) }),
});
const profile = (r: Random) => r.pick<object>({ type: 'RuntimeDefault' }, { type: 'Localhost', localhostProfile: 'a' });

export const podChoices = (pod: string) => [
  ...['livenessProbe', 'readinessProbe'].map((name) =>
    choice(`${pod}.containers.0`, name, (r) => r.maybe(0.85, { [name]: probe(r) })),
  ),
  choice(`${pod}.containers.0`, 'lifecycle', (r) =>
    r.maybe(0.8, { lifecycle: { preStop: oneOf(r, { ...handlers(r), sleep: { seconds: 1 } }) } }),
  ),
  choice(pod, 'securityContext', (r) => r.maybe(0.8, { securityContext: { seccompProfile: profile(r) } })),
];

function strategy(name: string, otherType: string, ...rollingUpdates: object[]): Choice {
  return choice('spec', name, (r) => {
    const rollingUpdate = r.pick(...rollingUpdates);
    const rolling = { ...r.maybe(0.7, { type: 'RollingUpdate' }), ...r.maybe(0.6, { rollingUpdate }) };
    const other = { type: otherType, ...r.maybe(0.3, { rollingUpdate: r.chance(0.2) ? rollingUpdate : null }) };
    return r.maybe(0.75, { [name]: r.pick<object>(rolling, other) });
  });
}

const replicas = choice('spec', 'replicas', (r) => r.maybe(0.8, { replicas: 1 + r.below(3) }));

const serviceType = (r: Random) =>
  r.pick<object>(
    r.maybe(0.5, { type: 'ClusterIP' }),
    { clusterIP: r.pick('', null) },
    { clusterIP: 'None', ...r.maybe(0.5, { type: 'ClusterIP' }) },
    { type: 'NodePort', ...r.maybe(0.4, { externalTrafficPolicy: r.pick('Local', 'Cluster') }) },
    {
      type: 'LoadBalancer',
      ...r.maybe(0.3, { externalTrafficPolicy: 'Cluster' }),
      ...r.maybe(0.3, { loadBalancerSourceRanges: ['192.0.2.0/24'] }),
    },
    { type: 'ExternalName', externalName: 'demo.example.com' },
  );

const backend = (r: Random) =>
  oneOf(r, {
    service: { name: 'demo', port: oneOf(r, { name: 'web', number: 80 }) },
    resource: { kind: 'ConfigMap', name: 'demo' },
  });
const target = (r: Random) => ({ type: 'Utilization', ...oneOf(r, { averageUtilization: 50, averageValue: '1' }) });

export const CHOICES = {
  deployment: [replicas, strategy('strategy', 'Recreate', {}, { maxSurge: 1 }, { maxSurge: 2, maxUnavailable: 0 })],
  daemonSet: [strategy('updateStrategy', 'OnDelete', { maxUnavailable: 2 }, { maxSurge: 1, maxUnavailable: 0 })],
  statefulSet: [replicas, strategy('updateStrategy', 'OnDelete', {}, { partition: 1 })],
  service: [choice('spec', 'type clusterIP externalName externalTrafficPolicy loadBalancerSourceRanges', serviceType)],
  budget: [
    choice('spec', 'minAvailable maxUnavailable', (r) => oneOf(r, { minAvailable: r.below(2), maxUnavailable: 1 })),
  ],
  ingress: [choice('spec.defaultBackend', 'service resource', backend)],
  autoscaler: [choice('spec.metrics.0.resource', 'target', (r) => ({ target: target(r) }))],
} satisfies Record<string, Choice[]>;

/** Draws the fields anew, in place. */
export function choose(r: Random, object: object, { at, names, make }: Choice): void {
  const holder = at.split('.').reduce((data, name) => data?.[name], object);
  if (!holder) return;
  for (const name of names) delete holder[name];
  Object.assign(holder, make(r));
}

/** The port number that no manifest has. */
export const FOREIGN_PORT = 9999;

/** Does to a live object, in place, what someone does with `kubectl edit`, `set env` or `scale`. */
export function editByHand(r: Random, object, choices: Choice[]): void {
  const [container] = object.spec.template?.spec.containers ?? [];
  const variable = container?.env?.find(({ value, valueFrom }) => value || valueFrom);
  const port = container?.ports?.find(({ name, hostPort }) => name && !hostPort);
  const setVariable = () => delete Object.assign(variable, { value: 'by-hand' }).valueFrom;
  const edits = [
    ...choices.map((each) => () => choose(r, object, each)),
    ...(variable ? [setVariable, setVariable] : []),
    ...(port ? Array(2).fill(() => (port.containerPort = FOREIGN_PORT)) : []),
  ];
  r.pick(...edits)();
}
