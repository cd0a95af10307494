// What the audit's lab test deploys. `NAME` stands for the name of each release or object.

const workload = (kind: string, container: string, spec = '', pod = '') => `apiVersion: apps/v1
kind: ${kind}
metadata: { name: NAME }
spec:
  ${spec}
  selector: { matchLabels: { app: NAME } }
  template:
    metadata: { labels: { app: NAME } }
    spec:
      ${pod}
      containers: [{ name: app, image: app, ${container} }]
`;
export const deployment = (container = '', spec = '', pod = '') => workload('Deployment', container, spec, pod);
const job = (container: string, hook = '') => `apiVersion: batch/v1
kind: Job
metadata: { name: NAME, annotations: { ${hook && `helm.sh/hook: ${hook}`} } }
spec:
  template: { spec: { restartPolicy: Never, containers: [{ name: app, image: app, ${container} }] } }
`;
const object = (apiVersion: string, kind: string, rest: string) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: NAME }\n${rest}\n`;
const widget = (spec: string) => object('example.com/v1', 'Widget', `spec: { ${spec} }`);
const together = (...documents: string[]) => documents.join('---\n');
const patch = (path: string, value: unknown) =>
  `kubectl patch deployment NAME --type=json -p '${JSON.stringify([{ op: 'replace', path: `/spec/template/spec/containers/0/${path}`, value }])}'`;

/** Every value that no output may hold starts with this. */
export const PASSWORD = 'hunter2';

export const ONCE = `env: [{ name: A, value: ${PASSWORD}-b }]`;
export const TWICE = `env: [{ name: A, value: ${PASSWORD}-a }, { name: A, value: ${PASSWORD}-b }]`;
const PAIR = 'ports: [{ name: a, containerPort: 53 }, { name: b, containerPort: 53, protocol: UDP }]';
const FROM_FIELD = 'env: [{ name: A, valueFrom: { fieldRef: { fieldPath: metadata.name } } }]';
export const CONFIG = object('v1', 'ConfigMap', `data: { a: ${PASSWORD} }`);
const SCALE = 'kubectl scale deployment NAME --replicas=5';

const crd = (kind: string, spec: object) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.example.com` },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ],
  },
});
const parts = {
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['id'],
  items: { type: 'object', required: ['id'], properties: { id: { type: 'string' } } },
};
export const CRDS = [
  crd('Widget', { type: 'object', properties: { size: { type: 'integer' }, parts } }),
  crd('Gadget', { type: 'object' }),
];

export interface Deployed {
  /** Deployed in this order. */
  readonly versions: readonly string[];
  /** Run afterwards. */
  readonly edit?: string;
  /** What the manifest is once it is corrected. */
  readonly corrected?: string;
  /** The codes of its warnings and errors. */
  readonly codes: readonly string[];
}

const one = (manifest: string, codes: string[] = [], more = {}): Deployed => ({ versions: [manifest], codes, ...more });

/** The server stores these otherwise than they are written. */
const RESPELLED = deployment(`${FROM_FIELD}, resources: { limits: { cpu: 0.5 } }`);

const COMMON: Record<string, Deployed> = {
  healthy: one(deployment(`${ONCE}, ${PAIR}`, 'replicas: 2')),
  scaled: one(deployment('', 'replicas: 2'), ['deploy-rejected'], { edit: SCALE }),
  'env-added': one(deployment(ONCE), [], { edit: `kubectl set env deployment NAME B=1 && ${SCALE}` }),
  'port-edited': one(deployment('ports: [{ name: http, containerPort: 80 }]'), ['deploy-rejected', 'entry-missing'], {
    edit: patch('ports/0/containerPort', 81),
  }),
};

/** What only a client-side deploy lets in. */
const CLIENT_SIDE: Record<string, Deployed> = {
  'env-twice': one(deployment(TWICE), ['duplicate-env'], { corrected: deployment(ONCE) }),
  'env-lost': { versions: [deployment(TWICE), deployment(ONCE)], codes: ['entry-missing'] },
};

export const APPLIED: Record<string, Deployed> = {
  ...COMMON,
  ...CLIENT_SIDE,
  respelled: one(RESPELLED, ['deploy-rejected'], { corrected: RESPELLED }),
};

/** The cluster keeps no manifest of these, so an edit by hand shows only against the repository. */
export const APPLIED_SERVER_SIDE: Record<string, Deployed> = {
  healthy: COMMON.healthy,
  'env-added': COMMON['env-added'],
};

export const HELM_3: Record<string, Deployed> = {
  ...COMMON,
  ...CLIENT_SIDE,
  'many-kinds': one(
    together(
      RESPELLED,
      CONFIG,
      object('v1', 'Secret', `stringData: { a: ${PASSWORD} }`),
      object('v1', 'Service', 'spec: { ports: [{ port: 80 }] }'),
      job(ONCE),
      widget('parts: [{ id: a }]'),
      workload(
        'StatefulSet',
        '',
        'volumeClaimTemplates: [{ metadata: { name: a }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } } }]',
      ),
    ),
  ),
  'port-twice': one(deployment('ports: [{ name: a, containerPort: 80 }, { name: b, containerPort: 80 }]'), [
    'duplicate-container-port',
  ]),
  'pull-secret-twice': one(deployment('', '', 'imagePullSecrets: [{ name: a }, { name: a }]'), ['duplicate-entry']),
  'null-entry': one(deployment('', '', 'imagePullSecrets: [null]'), ['deploy-rejected'], { corrected: deployment() }),
  'job-env-twice': one(job(TWICE), ['duplicate-env'], { corrected: job(ONCE) }),
  'field-misplaced': one(deployment('limits: { cpu: 1 }'), ['unknown-field']),
  'field-made-up': one(deployment('', 'flavour: mild'), ['unknown-field']),
  'custom-field': one(widget('flavour: mild'), ['unknown-field']),
  'custom-null': one(widget('size: null'), ['deploy-rejected']),
  'kind-gone': one(object('example.com/v1', 'Gadget', ''), ['deploy-rejected'], {
    edit: 'kubectl delete crd gadgets.example.com',
  }),
  'object-twice': { versions: [CONFIG, together(CONFIG, CONFIG.replace(PASSWORD, 'b'))], codes: ['duplicate-object'] },
  'upgrade-hook': one(together(CONFIG, job(TWICE, 'pre-upgrade')), ['duplicate-env']),
  'test-hook': one(together(CONFIG, job(TWICE, 'test')), ['duplicate-env']),
  'value-edited': one(deployment(FROM_FIELD), ['deploy-rejected'], {
    edit: patch('env/0', { name: 'A', value: PASSWORD }),
  }),
};

export const HELM_4: Record<string, Deployed> = {
  ...COMMON,
  'upgrade-hook': HELM_3['upgrade-hook'],
  'env-edited': one(deployment(ONCE), ['deploy-rejected'], { edit: `kubectl set env deployment NAME A=${PASSWORD}-c` }),
  'config-edited': one(CONFIG, ['deploy-rejected'], { edit: `kubectl patch configmap NAME -p '{"data":{"a":"b"}}'` }),
  'probe-edited': one(deployment('livenessProbe: { httpGet: { port: 80 } }'), ['deploy-rejected'], {
    edit: patch('livenessProbe', { tcpSocket: { port: 80 } }),
  }),
  relabelled: one(CONFIG, ['deploy-rejected'], {
    edit: 'kubectl label configmap NAME app.kubernetes.io/managed-by=me --overwrite',
  }),
  deleted: one(deployment(ONCE), [], { edit: 'kubectl delete deployment NAME' }),
};
