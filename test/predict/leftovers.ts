import { deployment } from './objects';

const withSpec = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });
const workload = (kind, spec) => withSpec({ ...deployment({}), kind }, spec);
const withVolume = (source) => {
  const object = deployment({});
  object.spec.template.spec.volumes = [{ name: 'data', ...source }];
  return object;
};
const ofKind = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'demo' }, spec });
const service = (spec) => ofKind('v1', 'Service', { ports: [{ port: 80 }], ...spec });
const budget = (spec) => ofKind('policy/v1', 'PodDisruptionBudget', spec);
const variable = (fields) => deployment({ env: [{ name: 'A', ...fields }] });

const RECREATE = workload('Deployment', { strategy: { type: 'Recreate' } });
const ON_DELETE = { updateStrategy: { type: 'OnDelete' } };
const CLAIM = withVolume({ persistentVolumeClaim: { claimName: 'data' } });
const JOB = ofKind('batch/v1', 'Job', {
  template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app' }] } },
});
const HEADLESS = service({ clusterIP: 'None' });

export const LEFTOVER_MODES = [
  'apply',
  'server-side',
  'replace',
  'create-then-apply',
  'apply-then-server-side-forced',
  'helm3-then-helm4-server-side',
] as const;

const row = (name: string, before, after, verdicts: string) => ({ name, before, after, verdicts: verdicts.split(' ') });

/** Changes that may leave a field behind, with the verdict in each of those modes. test/lab holds the model to the server on them. */
export const LEFTOVERS = [
  row('Recreate', deployment({}), RECREATE, 'ok rejected ok ok rejected ok'),
  row(
    'Recreate, from a written rollingUpdate',
    workload('Deployment', { strategy: { rollingUpdate: { maxSurge: 1 } } }),
    RECREATE,
    'ok ok ok ok rejected ok',
  ),
  row(
    'a StatefulSet to OnDelete',
    workload('StatefulSet', {}),
    workload('StatefulSet', ON_DELETE),
    'rejected rejected ok rejected rejected ok',
  ),
  row('a DaemonSet to OnDelete', workload('DaemonSet', {}), workload('DaemonSet', ON_DELETE), 'ok ok ok ok ok ok'),
  row(
    'another handler',
    deployment({ livenessProbe: { httpGet: { port: 80 } } }),
    deployment({ livenessProbe: { tcpSocket: { port: 80 } } }),
    'ok ok ok rejected rejected ok',
  ),
  row(
    'another handler, with a null for the old one',
    deployment({ livenessProbe: { httpGet: { port: 80 } } }),
    deployment({ livenessProbe: { httpGet: null, tcpSocket: { port: 80 } } }),
    'ok rejected ok ok rejected ok',
  ),
  row('the same Job', JOB, JOB, 'ok ok rejected ok ok ok'),
  row(
    'value to valueFrom',
    variable({ value: 'a' }),
    variable({ valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }),
    'ok ok ok rejected rejected ok',
  ),
  row('the other budget', budget({ minAvailable: 1 }), budget({ maxUnavailable: 1 }), 'ok ok ok rejected rejected ok'),
  row('emptyDir to a claim', withVolume({ emptyDir: {} }), CLAIM, 'ok ok ok ok rejected ok'),
  row('no source to a claim', withVolume({}), CLAIM, 'ok rejected ok ok rejected ok'),
  row('NodePort to ClusterIP', service({ type: 'NodePort' }), service({ type: 'ClusterIP' }), 'ok ok ok ok ok ok'),
  row('becoming headless', service({}), HEADLESS, 'rejected '.repeat(6).trim()),
  row('headless to NodePort', HEADLESS, service({ type: 'NodePort' }), 'rejected '.repeat(6).trim()),
  row('no longer headless', HEADLESS, service({}), 'diverged '.repeat(6).trim()),
];
