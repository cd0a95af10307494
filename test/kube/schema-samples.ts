/** Valid objects that between them hold every built-in keyed list, each with one entry, wherever it can stand. */

const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: '11111111-1111-1111-1111-111111111111' };
const metadata = { finalizers: ['example.com/hold'], ownerReferences: [owner] };
const labels = { app: 'demo' };
const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

const container = (name) => ({
  name,
  image: 'example.com/app:1',
  env: [{ name: 'MODE', value: 'one' }],
  ports: [{ containerPort: 80 }],
  volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }],
  volumeDevices: [{ name: 'disk', devicePath: '/dev/disk' }],
  resources: { claims: [{ name: 'gpu' }] },
});

const podSpec = {
  containers: [container('app')],
  initContainers: [container('init')],
  volumes: [{ name: 'scratch' }, { name: 'disk', ephemeral: { volumeClaimTemplate: { spec: claim } } }],
  hostAliases: [{ ip: '192.0.2.1', hostnames: ['one'] }],
  imagePullSecrets: [{ name: 'registry' }],
  resourceClaims: [{ name: 'gpu', resourceClaimName: 'gpu' }],
  schedulingGates: [{ name: 'example.com/gate' }],
  topologySpreadConstraints: [{ topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule', maxSkew: 1 }],
};

const template = { metadata: { ...metadata, labels }, spec: podSpec };
const workload = { selector: { matchLabels: labels }, template };
const job = {
  template: { ...template, spec: { ...podSpec, restartPolicy: 'Never' } },
  podFailurePolicy: { rules: [{ action: 'Ignore', onExitCodes: { operator: 'In', values: [3] } }] },
};

const matchConditions = [{ name: 'always', expression: 'true' }];
const variables = [{ name: 'one', expression: '1' }];
const nothing = {
  apiGroups: ['nothing.example.com'],
  apiVersions: ['v1'],
  operations: ['CREATE'],
  resources: ['nothings'],
};
const webhook = {
  name: 'one.example.com',
  admissionReviewVersions: ['v1'],
  sideEffects: 'None',
  clientConfig: { service: { namespace: 'default', name: 'none' } },
  matchConditions,
};

const object = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: {}, ...fields });
const admission = (kind, fields) => object('admissionregistration.k8s.io/v1', kind, fields);

export const SAMPLES = [
  object('v1', 'Pod', { metadata, spec: podSpec }),
  object('v1', 'PodTemplate', { template }),
  object('v1', 'ReplicationController', { spec: { selector: labels, template } }),
  ...['Deployment', 'DaemonSet', 'ReplicaSet'].map((kind) => object('apps/v1', kind, { spec: workload })),
  object('apps/v1', 'StatefulSet', {
    spec: { ...workload, volumeClaimTemplates: [{ metadata: { ...metadata, name: 'data' }, spec: claim }] },
  }),
  object('batch/v1', 'Job', { spec: job }),
  object('batch/v1', 'CronJob', { spec: { schedule: '0 0 * * *', jobTemplate: { metadata, spec: job } } }),
  object('v1', 'Service', { spec: { ports: [{ name: 'web', port: 80 }] } }),
  object('v1', 'ServiceAccount', { secrets: [{ name: 'token' }] }),
  object('v1', 'Node', { spec: { podCIDRs: ['192.0.2.0/24'] } }),
  object('discovery.k8s.io/v1', 'EndpointSlice', { addressType: 'IPv4', endpoints: [{ addresses: ['192.0.2.1'] }] }),
  object('storage.k8s.io/v1', 'CSIDriver', { spec: { volumeLifecycleModes: ['Persistent'] } }),
  object('storage.k8s.io/v1', 'CSINode', { spec: { drivers: [{ name: 'one.example.com', nodeID: 'one' }] } }),
  admission('MutatingWebhookConfiguration', { webhooks: [webhook] }),
  admission('ValidatingWebhookConfiguration', { webhooks: [webhook] }),
  admission('ValidatingAdmissionPolicy', {
    spec: {
      matchConstraints: { resourceRules: [nothing] },
      validations: [{ expression: 'true' }],
      matchConditions,
      variables,
    },
  }),
  admission('ValidatingAdmissionPolicyBinding', { spec: { policyName: 'none', validationActions: ['Audit'] } }),
  object('flowcontrol.apiserver.k8s.io/v1', 'FlowSchema', {
    spec: {
      priorityLevelConfiguration: { name: 'catch-all' },
      rules: [
        {
          subjects: [{ kind: 'User', user: { name: 'nobody' } }],
          nonResourceRules: [{ verbs: ['get'], nonResourceURLs: ['/none'] }],
          resourceRules: [{ verbs: ['get'], apiGroups: ['none'], resources: ['nothings'], namespaces: ['none'] }],
        },
      ],
    },
  }),
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    spec: {
      group: 'samples.example.com',
      scope: 'Namespaced',
      names: { kind: 'Sample', plural: 'samples' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-validations': [{ rule: 'true' }] } },
        },
      ],
    },
  }),
];

/** These need a server with every API and feature switched on. */
export const PREVIEW_SAMPLES = [
  object('v1', 'Pod', {
    spec: {
      containers: [
        {
          name: 'app',
          image: 'example.com/app:1',
          restartPolicy: 'Never',
          restartPolicyRules: [{ action: 'Restart', exitCodes: { operator: 'In', values: [3] } }],
        },
      ],
    },
  }),
  ...['v1alpha1', 'v1beta1'].map((version) =>
    object(`admissionregistration.k8s.io/${version}`, 'MutatingAdmissionPolicy', {
      spec: {
        matchConstraints: { resourceRules: [nothing] },
        mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: '[JSONPatch{op: "remove", path: "/spec"}]' } }],
        reinvocationPolicy: 'Never',
        matchConditions,
      },
    }),
  ),
];
