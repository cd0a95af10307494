/** Overlays in `overlay/`, and the `overlay-diverges` findings of each: place, key and part of the message. */
export interface Case {
  files: Record<string, string>;
  findings: [place: string, key: string, message: string][];
  /** What the API server says of the output, where it refuses it. */
  refusal?: string;
}

const HEAD = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: api }\nspec:\n';
const SELECTOR = '  selector: { matchLabels: { app: api } }\n';
const list = (indent: number, field: string, items: string[]) =>
  [`${field}:`, ...items.map((item) => `  - ${item}`)].map((line) => `${' '.repeat(indent)}${line}\n`).join('');

/** A container's entries start on line 12, and a pod's on line 10. */
const inContainer = (field: string, items: string[]) =>
  `      containers:\n        - name: app\n${list(10, field, items)}`;
const base = (field: string, ...items: string[]) =>
  `${HEAD}${SELECTOR}  template:\n    metadata: { labels: { app: api } }\n    spec:\n${inContainer(field, items)}          image: api\n`;
const podBase = (field: string, ...items: string[]) =>
  `${HEAD}${SELECTOR}  template:\n    metadata: { labels: { app: api } }\n    spec:\n${list(6, field, items)}      containers: [{ name: app, image: api }]\n`;

/** A container's entries start on line 10, and a pod's on line 8. */
const patch = (field: string, ...items: string[]) => `${HEAD}  template:\n    spec:\n${inContainer(field, items)}`;
const podPatch = (field: string, ...items: string[]) => `${HEAD}  template:\n    spec:\n${list(6, field, items)}`;
const REPLICAS = `${HEAD}  replicas: 2\n`;

/** Ports start on line 6. */
const service = (...ports: string[]) =>
  `apiVersion: v1\nkind: Service\nmetadata: { name: api }\nspec:\n${list(2, 'ports', ports)}`;

export const overlay = (resource: string, ...patches: string[]): Record<string, string> => ({
  'base/kustomization.yaml': 'resources: [app.yaml]\n',
  'base/app.yaml': resource,
  'overlay/kustomization.yaml': `resources: [../base]\npatches:\n${patches
    .map(
      (text, index) => `  - { path: patch${index + 1}.yaml${/^[-[]/.test(text) ? ', target: { name: api }' : ''} }\n`,
    )
    .join('')}`,
  ...Object.fromEntries(patches.map((text, index) => [`overlay/patch${index + 1}.yaml`, text])),
});

const env = (name: string, value: string) => `{ name: ${name}, value: "${value}" }`;
const FROM = 'valueFrom: { secretKeyRef: { name: s, key: k } }';
const ENV = '/spec/template/spec/containers/0/env';
const clean = (files: Case['files']): Case => ({ files, findings: [] });

export const CASES: Record<string, Case> = {
  'collapsed-port': {
    files: overlay(base('ports', '{ name: stats, containerPort: 70 }', '{ name: api, containerPort: 70 }'), REPLICAS),
    findings: [['base/app.yaml:13', '70', 'keeps only base/app.yaml:13']],
  },
  'collapsed-extension': {
    files: overlay(base('env', env('FLAGS', '-a'), env('B', 'b'), env('FLAGS', '$(FLAGS),-b')), REPLICAS),
    findings: [['base/app.yaml:14', 'FLAGS', 'keeps only base/app.yaml:14']],
  },
  'collapsed-udp': {
    files: overlay(
      service('{ name: udp, port: 53, protocol: UDP }', '{ name: tcp, port: 53 }'),
      service('{ name: web, port: 80 }'),
    ),
    findings: [['base/app.yaml:7', '53', 'State `protocol` on each']],
  },
  'pair-with-both-protocols': clean(
    overlay(
      service('{ name: udp, port: 53, protocol: UDP }', '{ name: tcp, port: 53, protocol: TCP }'),
      service('{ name: web, port: 80 }'),
    ),
  ),
  'pair-with-udp-last': clean(
    overlay(
      service('{ name: tcp, port: 53 }', '{ name: udp, port: 53, protocol: UDP }'),
      service('{ name: udp, port: 53, protocol: UDP, targetPort: 54 }'),
    ),
  ),
  'repeat-under-json-patch': clean(
    overlay(base('env', env('A', '1'), env('A', '2')), '- { op: add, path: /spec/replicas, value: 2 }\n'),
  ),
  'repeat-removed-by-json-patch': clean(
    overlay(base('env', env('A', '1'), env('A', '2')), `- { op: remove, path: ${ENV}/0 }\n`, REPLICAS),
  ),
  'repeat-deleted': clean(
    overlay(base('env', env('A', '1'), env('A', '2'), env('B', '3')), patch('env', '{ name: A, $patch: delete }')),
  ),
  'repeat-replaced': clean(
    overlay(base('env', env('A', '1'), env('A', '2')), patch('env', '$patch: replace', env('A', '3'))),
  ),
  'appended-override': clean(
    overlay(
      base('env', env('A', '1')),
      `[{"op": "add", "path": "${ENV}/-", "value": {"name": "A", "value": "2"}}]`,
      REPLICAS,
    ),
  ),
  'ignored-for-repeat': {
    files: overlay(base('env', env('A', '1'), env('A', '2')), patch('env', env('A', '3'))),
    findings: [
      ['base/app.yaml:13', 'A', 'keeps only base/app.yaml:13'],
      ['overlay/patch1.yaml:10', 'A', 'base/app.yaml:13 wins'],
    ],
  },
  'repeat-in-patch': {
    files: overlay(base('env', env('A', '1')), patch('env', env('B', '2'), env('B', '3'))),
    findings: [['overlay/patch1.yaml:11', 'B', 'keeps only overlay/patch1.yaml:10']],
  },
  'repeat-in-patch-of-new-list': {
    files: overlay(base('args', 'serve'), patch('env', env('B', '2'), env('B', '3'))),
    findings: [['overlay/patch1.yaml:11', 'B', 'keeps only overlay/patch1.yaml:11']],
  },
  override: clean(
    overlay(base('env', env('A', '1'), env('B', '2')), patch('env', env('B', '3')), patch('env', env('B', '4'))),
  ),
  'protocol-only-in-patch': {
    files: overlay(service('{ name: tcp, port: 53 }'), service('{ name: udp, port: 53, protocol: UDP }')),
    findings: [['overlay/patch1.yaml:6', '53', 'it states `protocol` and base/app.yaml:6 does not']],
  },
  'protocol-only-in-base': {
    files: overlay(service('{ port: 80, protocol: TCP, targetPort: 1 }'), service('{ port: 80, targetPort: 2 }')),
    findings: [['overlay/patch1.yaml:6', '80', 'base/app.yaml:6 states `protocol` and it does not']],
  },
  'protocol-on-one-side-and-no-change': clean(
    overlay(service('{ name: web, port: 80 }'), service('{ name: web, port: 80, protocol: TCP }')),
  ),
  'protocol-on-both-sides': clean(
    overlay(
      service('{ port: 80, protocol: TCP, targetPort: 1 }'),
      service('{ port: 80, protocol: TCP, targetPort: 2 }'),
    ),
  ),
  'delete-without-effect': {
    files: overlay(service('{ port: 80, protocol: TCP }'), service('{ port: 80, $patch: delete }')),
    findings: [['overlay/patch1.yaml:6', '80', 'ignores']],
  },
  'half-of-pair-deleted': clean(
    overlay(
      service('{ name: tcp, port: 53, protocol: TCP }', '{ name: udp, port: 53, protocol: UDP }'),
      service('{ port: 53, protocol: UDP, $patch: delete }'),
    ),
  ),
  'replace-on-entry': {
    files: overlay(base('env', env('A', '1')), patch('env', `{ name: A, $patch: replace, ${FROM} }`)),
    findings: [['overlay/patch1.yaml:10', 'A', '`$patch: replace`']],
  },
  'deleted-and-added': {
    files: overlay(
      base('env', env('A', '1'), env('B', '2')),
      patch('env', '{ name: A, $patch: delete }', `{ name: A, ${FROM} }`),
    ),
    findings: [['overlay/patch1.yaml:11', 'A', 'overlay/patch1.yaml:10 deletes the same key']],
  },
  'deleted-then-added-by-next-patch': clean(
    overlay(
      base('env', env('A', '1'), env('B', '2')),
      patch('env', '{ name: A, $patch: delete }'),
      patch('env', `{ name: A, ${FROM} }`),
    ),
  ),
  renumbered: {
    files: overlay(
      base('ports', '{ name: web, containerPort: 80 }'),
      patch('ports', '{ name: web, containerPort: 81 }'),
    ),
    findings: [['overlay/patch1.yaml:10', 'web', 'adds a second port']],
    refusal: 'Duplicate value: "web"',
  },
  'renumbered-without-name': {
    files: overlay(service('port: 80'), service('port: 81')),
    findings: [['overlay/patch1.yaml:6', '81', 'a second port with no name']],
    refusal: 'name: Required value',
  },
  'delete-beside-a-protocol': {
    files: overlay(
      base('ports', 'containerPort: 80'),
      patch('ports', '{ containerPort: 80, $patch: delete }', '{ containerPort: 81, protocol: TCP }'),
    ),
    findings: [['overlay/patch1.yaml:10', '80', 'overlay/patch1.yaml:11 states `protocol` and it does not']],
  },
  'renumbered-with-delete': clean(
    overlay(
      base('ports', '{ name: web, containerPort: 80 }'),
      patch('ports', '{ name: web, containerPort: 81 }', '{ containerPort: 80, $patch: delete }'),
    ),
  ),
  'value-meets-value-from': {
    files: overlay(base('env', env('A', '1')), patch('env', `{ name: A, ${FROM} }`)),
    findings: [['overlay/patch1.yaml:10', 'A', 'Add `value: null`']],
    refusal: 'may not be specified when `value` is not empty',
  },
  'value-from-meets-value': {
    files: overlay(base('env', `{ name: A, ${FROM} }`), patch('env', env('A', '1'))),
    findings: [['overlay/patch1.yaml:10', 'A', 'Add `valueFrom: null`']],
    refusal: 'may not be specified when `value` is not empty',
  },
  'value-cleared': clean(overlay(base('env', env('A', '1')), patch('env', `{ name: A, value: null, ${FROM} }`))),
  'value-empty': clean(overlay(base('env', env('A', '')), patch('env', `{ name: A, ${FROM} }`))),
  'two-value-sources': {
    files: overlay(
      base('env', `{ name: A, ${FROM} }`),
      patch('env', '{ name: A, valueFrom: { fieldRef: { fieldPath: metadata.name } } }'),
    ),
    findings: [['overlay/patch1.yaml:10', 'A', 'Add `secretKeyRef: null`']],
    refusal: 'may not have more than one field',
  },
  'two-volume-sources': {
    files: overlay(
      podBase('volumes', '{ name: data, emptyDir: {} }'),
      podPatch('volumes', '{ name: data, secret: { secretName: s } }'),
    ),
    findings: [['overlay/patch1.yaml:8', 'data', 'Add `emptyDir: null`']],
    refusal: 'may not specify more than 1 volume type',
  },
  'volume-source-cleared': clean(
    overlay(
      podBase('volumes', '{ name: data, emptyDir: {} }'),
      podPatch('volumes', '{ name: data, emptyDir: null, secret: { secretName: s } }'),
    ),
  ),
  unresolved: {
    files: overlay(base('env', env('ZONE', 'north')), patch('env', env('HOST', 'api.$(ZONE)'))),
    findings: [['overlay/patch1.yaml:10', 'ZONE', 'comes before base/app.yaml:12']],
  },
  'order-kept': clean(
    overlay(base('env', env('ZONE', 'north')), patch('env', 'name: ZONE', env('HOST', 'api.$(ZONE)'))),
  ),
  'escaped-reference': clean(
    overlay(base('env', env('ZONE', 'north')), patch('env', env('HOST', '$$(ZONE) $(OTHER)'))),
  ),
  'own-name': {
    files: overlay(base('env', env('FLAGS', '-a')), patch('env', env('FLAGS', '$(FLAGS),-b'))),
    findings: [['overlay/patch1.yaml:10', 'FLAGS', 'Write the whole value']],
  },
  'init-containers-reordered': {
    files: overlay(
      podBase('initContainers', '{ name: wait, image: a }', '{ name: migrate, image: a }'),
      podPatch('initContainers', '{ name: migrate, image: b }'),
    ),
    findings: [['overlay/patch1.yaml:8', 'migrate', 'now runs before `wait`']],
  },
  'init-containers-kept': clean(
    overlay(
      podBase('initContainers', '{ name: wait, image: a }', '{ name: migrate, image: a }'),
      podPatch('initContainers', 'name: wait', '{ name: migrate, image: b }'),
    ),
  ),
  'selected-renamed-and-inline': {
    files: {
      'base/kustomization.yaml': 'namePrefix: a-\nresources: [app.yaml, other.json]\n',
      'base/app.yaml': base('env', env('A', '1')).replace('name: api', 'name: api, labels: { tier: web }'),
      'base/other.json': JSON.stringify({
        apiVersion: 'v1',
        kind: 'List',
        items: [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'api' } }],
      }),
      'mail/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n  - target: { labelSelector: tier=web }\n    patch: |\n' +
        patch('env', `{ name: A, ${FROM} }`)
          .replace('name: api', 'name: any')
          .replace(/^(?=.)/gm, '      '),
      'overlay/kustomization.yaml': 'nameSuffix: -b\nnamespace: default\nresources: [../base]\ncomponents: [../mail]\n',
    },
    findings: [['mail/kustomization.yaml:15', 'A', 'the `value` of base/app.yaml:12']],
    refusal: 'may not be specified when `value` is not empty',
  },
  'patch-in-transformer': {
    files: {
      ...overlay(base('env', env('ZONE', 'north')), patch('env', env('HOST', '$(ZONE)'))),
      'overlay/kustomization.yaml': 'resources: [../base]\ntransformers: [../shared]\n',
      'shared/kustomization.yaml': 'resources: [patch.yaml]\n',
      'shared/patch.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: p }\npath: patch1.yaml\n',
    },
    findings: [['overlay/patch1.yaml:10', 'ZONE', 'comes before']],
  },
  origins: clean({
    ...overlay(
      base(
        'env',
        env('A', '1'),
        env('B', '2'),
        '{ name: C, valueFrom: { configMapKeyRef: { name: values, key: k } } }',
      ),
      `- { op: replace, path: ${ENV}/0/value, value: "5" }\n`,
      patch('env', env('B', '3')),
      `- op: add\n  path: ${ENV}/-\n  value: { name: A, value: "4" }\n`,
    ),
    'base/kustomization.yaml':
      'resources: [app.yaml]\nconfigMapGenerator:\n  - { name: values, files: [values.yaml] }\n',
    'base/values.yaml': 'replicas: 2\n',
  }),
};

/** Overlays that kustomize refuses, with the place and part of the reason. */
export const FAILURES: Record<
  string,
  { files: Case['files']; problem: [place: string, kind: string, reason: string] }
> = {
  'no-target': {
    files: overlay(service('port: 80'), service('port: 81'), REPLICAS),
    problem: ['overlay/kustomization.yaml:4', 'broken', 'the patch for `Deployment/api` matches no object'],
  },
  'no-such-path': {
    files: overlay(
      service('port: 80'),
      '- { op: add, path: /spec/type, value: NodePort }\n- { op: replace, path: /spec/a/b, value: hunter2 }\n',
    ),
    problem: ['overlay/patch1.yaml:2', 'broken', 'does not fit'],
  },
  'mapping-key-twice': {
    files: overlay(`${service('port: 80')}  ports: []\n`),
    problem: ['base/app.yaml:7', 'broken', 'repeats the key `ports`'],
  },
  'invalid-yaml': {
    files: overlay('kind: [Service\npassword: hunter2\n'),
    problem: ['base/kustomization.yaml:1', 'broken', 'invalid YAML'],
  },
  'object-twice': {
    files: {
      ...overlay(service('port: 80')),
      'overlay/kustomization.yaml': 'resources:\n  - ../base\n  - ../base/app.yaml\n',
    },
    problem: ['overlay/kustomization.yaml:3', 'broken', 'the same kind and name'],
  },
  cycle: {
    files: { ...overlay(service('port: 80')), 'base/kustomization.yaml': 'resources: [../overlay]\n' },
    problem: ['base/kustomization.yaml:1', 'broken', 'includes itself'],
  },
  'flux-substitution': {
    files: {
      ...overlay(REPLICAS),
      'overlay/kustomization.yaml': 'resources: [../base]\nreplicas:\n  - name: api\n    count: ${COUNT}\n',
    },
    problem: ['overlay/kustomization.yaml:1', 'out-of-reach', 'placeholders'],
  },
  sops: {
    files: overlay('data: ENC[AES256_GCM,data:hunter2]\nsops: { version: 3.9.0 }\n'),
    problem: ['base/kustomization.yaml:1', 'out-of-reach', 'SOPS'],
  },
};
