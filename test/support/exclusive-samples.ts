import type { ExclusiveGroup } from '../../server/src/kube/exclusive-groups';

const labels = { app: 'demo' };
const pod = (more = {}) => ({ serviceAccountName: 'demo', containers: [{ name: 'app', image: 'app' }], ...more });
const template = (more = {}) => ({ metadata: { labels }, spec: pod(more) });
const workload = { spec: { selector: { matchLabels: labels }, template: template() } };
const job = { template: template({ restartPolicy: 'Never' }) };
const nodeAffinity = {
  required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'a', operator: 'Exists' }] }] },
};

/** The least that each kind needs besides the fields of a group. */
const BASES = {
  Pod: { spec: pod() },
  PodTemplate: { template: template() },
  ReplicationController: { spec: { template: template() } },
  ReplicaSet: workload,
  Deployment: workload,
  StatefulSet: workload,
  DaemonSet: workload,
  Job: { spec: job },
  CronJob: { spec: { schedule: '@daily', jobTemplate: { spec: job } } },
  PersistentVolume: { spec: { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], nodeAffinity } },
  Service: { spec: { ports: [{ port: 80 }] } },
  HorizontalPodAutoscaler: {
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'demo' }, maxReplicas: 2 },
  },
  NetworkPolicy: { spec: { podSelector: {} } },
};

const target = { type: 'AverageValue', averageValue: '1' };
const metric = { name: 'requests' };
const secretRef = { name: 'demo' };

/** The same for each list and mapping on the way to a group. */
const STARTERS = {
  initContainers: [{ name: 'init', image: 'app', restartPolicy: 'Always' }],
  env: [{ name: 'A' }],
  envFrom: [{}],
  volumeMounts: [{ name: 'data', mountPath: '/data' }],
  volumes: [{ name: 'data' }],
  sources: [{}],
  resourceClaims: [{ name: 'gpu' }],
  webhooks: [{ name: 'demo.example.com', sideEffects: 'None', admissionReviewVersions: ['v1'] }],
  metrics: [{}],
  rules: [{}],
  paths: [{ path: '/', pathType: 'Prefix' }],
  ingress: [{}],
  egress: [{}],
  from: [{}],
  to: [{}],
  service: { name: 'demo' },
  resource: { name: 'cpu' },
  containerResource: { name: 'cpu', container: 'app' },
  external: { metric },
  target: { type: 'AverageValue' },
};

/** A valid value for each field; `holder.field` where the holder matters. */
const VALUES = {
  exec: { command: ['true'] },
  grpc: { port: 80 },
  httpGet: { port: 80 },
  tcpSocket: { port: 80 },
  sleep: { seconds: 1 },
  value: '1',
  valueFrom: { fieldRef: { fieldPath: 'metadata.name' } },
  configMapKeyRef: { name: 'demo', key: 'a' },
  secretKeyRef: { name: 'demo', key: 'a' },
  fieldRef: { fieldPath: 'metadata.name' },
  resourceFieldRef: { resource: 'limits.cpu' },
  configMapRef: { name: 'demo' },
  secretRef,
  subPath: 'a',
  subPathExpr: 'b',
  localhostProfile: 'demo',
  resourceClaimName: 'a',
  resourceClaimTemplateName: 'b',
  configMap: { name: 'demo' },
  downwardAPI: {},
  emptyDir: {},
  ephemeral: {
    volumeClaimTemplate: { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
  },
  gitRepo: { repository: 'demo' },
  persistentVolumeClaim: { claimName: 'demo' },
  projected: {},
  secret: { secretName: 'demo' },
  'sources.secret': secretRef,
  serviceAccountToken: { path: 'token' },
  awsElasticBlockStore: { volumeID: 'a' },
  azureDisk: { diskName: 'a', diskURI: 'https://disks.example.com/a.vhd' },
  azureFile: { secretName: 'demo', shareName: 'a' },
  cephfs: { monitors: ['a'] },
  cinder: { volumeID: 'a' },
  csi: { driver: 'demo' },
  'spec.csi': { driver: 'demo', volumeHandle: 'a' },
  fc: { wwids: ['a'] },
  flexVolume: { driver: 'demo' },
  flocker: { datasetName: 'a' },
  gcePersistentDisk: { pdName: 'a' },
  glusterfs: { endpoints: 'a', path: 'a' },
  hostPath: { path: '/a' },
  iscsi: { targetPortal: 'a', iqn: 'iqn.2001-04.com.example:a', lun: 0 },
  local: { path: '/a' },
  nfs: { server: 'a', path: '/a' },
  photonPersistentDisk: { pdID: 'a' },
  portworxVolume: { volumeID: 'a' },
  quobyte: { registry: 'a:1', volume: 'a' },
  rbd: { monitors: ['a'], image: 'a' },
  scaleIO: { gateway: 'a', system: 'a', volumeName: 'a', secretRef },
  storageos: { volumeName: 'a' },
  vsphereVolume: { volumePath: 'a' },
  rollingUpdate: {},
  maxSurge: 1,
  maxUnavailable: 1,
  minAvailable: 1,
  nodePort: 30019,
  externalTrafficPolicy: 'Local',
  clusterIP: 'None',
  loadBalancerSourceRanges: ['192.0.2.0/24'],
  loadBalancerClass: 'demo',
  allocateLoadBalancerNodePorts: false,
  containerResource: { name: 'cpu', container: 'app', target },
  external: { metric, target },
  object: { metric, target, describedObject: { apiVersion: 'v1', kind: 'Service', name: 'demo' } },
  pods: { metric, target },
  'metrics.resource': { name: 'cpu', target },
  averageUtilization: 50,
  averageValue: '1',
  resource: { kind: 'ConfigMap', name: 'demo' },
  service: { name: 'demo', port: { number: 80 } },
  'clientConfig.service': { name: 'demo', namespace: 'demo' },
  url: 'https://hook.example.com',
  name: 'web',
  number: 80,
  ipBlock: { cidr: '192.0.2.0/24' },
  namespaceSelector: {},
  podSelector: {},
};

/** A path from the group's mapping, and a value. */
export type Setting = [path: string, value: unknown];

/** For each member of a group, each way to set it. */
export function listSettings({ at, members }: ExclusiveGroup): Setting[][] {
  return members.map(({ path, values }) => {
    const name = path.split('.').at(-1);
    return (values ?? [VALUES[`${at.split('.').at(-1)}.${name}`] ?? VALUES[name]]).map((value) => [path, value]);
  });
}

/** Each path that a group's `at` stands for. */
export function listPlaces({ at }: ExclusiveGroup): string[] {
  const paths = at
    .split('.')
    .reduce((starts, step) => starts.flatMap((start) => step.split('|').map((name) => [...start, name])), [[]]);
  return paths.map((steps) => steps.join('.'));
}

/** An object that is valid but for what these settings do at that place. `type` is its `apiVersion` and kind. */
export function buildSample(type: string, place: string, settings: Setting[]) {
  const [apiVersion, kind] = type.split(' ');
  const object = { apiVersion, kind, ...structuredClone(BASES[kind]) };
  const reach = (steps: string[]) =>
    steps.reduce((holder, name) => [(holder[name] ??= structuredClone(STARTERS[name] ?? {}))].flat()[0], object);
  reach(place.split('.'));
  for (const [path, value] of settings) {
    const steps = `${place}.${path}`.split('.');
    reach(steps.slice(0, -1))[steps.at(-1)] = value;
  }
  const steps = place.split('.');
  if (steps.at(-1) === 'volumeMounts') reach([...steps.slice(0, -2), 'volumes']);
  const { spec } = object;
  if (spec?.type === 'ExternalName') spec.externalName = 'demo.example.com';
  if (spec?.metrics) {
    const [source = ''] = Object.keys(spec.metrics[0]);
    spec.metrics[0].type = source.replace(/^./, (letter) => letter.toUpperCase());
  }
  return object;
}
