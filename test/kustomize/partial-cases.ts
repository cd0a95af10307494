import type { Case } from './cases';

/** An overlay in `overlay/` with a part that is not available, and the objects that can still be checked. */
export interface PartialCase {
  files: Case['files'];
  objects: string[];
  problems: [place: string, kind: string, reason: string][];
  findings?: Case['findings'];
}

const REMOTE = 'https://git.example.invalid/other/metrics.git//deploy?ref=v1';
const TOP = 'overlay/kustomization.yaml';
const service = (name: string, port = 80, metadata = '') =>
  `apiVersion: v1\nkind: Service\nmetadata: { name: ${name}${metadata} }\nspec:\n  ports:\n    - { name: http, port: ${port} }\n`;
const kustomization = (...lines: string[]) => `${lines.join('\n')}\n`;
const component = (...lines: string[]) =>
  kustomization('apiVersion: kustomize.config.k8s.io/v1alpha1', 'kind: Component', ...lines);

/** The local Services `api` and `web`, and a patch that gives `api` a second port named `http`. */
const overlay = (lines: string[], more: Case['files'] = {}) => ({
  '.gitignore': 'local.*\n',
  'api/kustomization.yaml': 'resources: [api.yaml]\n',
  'api/api.yaml': service('api'),
  'overlay/web.yaml': service('web'),
  'overlay/port.yaml': service('api', 81),
  [TOP]: kustomization(...lines),
  ...more,
});
const LOCAL = 'resources: [../api, web.yaml]';
const WITH_REMOTE = `resources: [../api, web.yaml, "${REMOTE}"]`;
const PATCH = 'patches: [{ path: port.yaml }]';
const BOTH = ['Service/api', 'Service/web'];
const SECOND_PORT: Case['findings'] = [['overlay/port.yaml:6', 'http', 'adds a second port']];
const LEFT_OUT: PartialCase['problems'][0] = [`${TOP}:1`, 'out-of-reach', 'without this entry: the entry is remote'];
const replacement = (source: string) =>
  `{ source: { ${source} }, targets: [{ select: { kind: Service, name: api }, fieldPaths: [spec.ports.0.name] }] }`;

export const PARTIAL_CASES: Record<string, PartialCase> = {
  'remote-base': { files: overlay([WITH_REMOTE, PATCH]), objects: BOTH, problems: [LEFT_OUT], findings: SECOND_PORT },
  'only-a-remote-base': {
    files: overlay([`resources: ["${REMOTE}"]`, PATCH]),
    objects: [],
    problems: [[`${TOP}:1`, 'out-of-reach', 'was not built']],
  },
  'helm-chart': {
    files: overlay([LOCAL, 'helmCharts: [{ name: a, repo: "https://example.invalid" }]', PATCH]),
    objects: BOTH,
    problems: [[`${TOP}:2`, 'out-of-reach', 'is remote']],
    findings: SECOND_PORT,
  },
  'entries-for-remote-objects': {
    files: overlay(
      [
        WITH_REMOTE,
        'patchesStrategicMerge: [other.yaml]',
        'patches: [{ path: mixed.yaml }]',
        'configMapGenerator: [{ name: remote, behavior: merge, literals: [a=b] }]',
        'replicas: [{ name: remote, count: 2 }]',
      ],
      {
        'overlay/other.yaml': service('other'),
        'overlay/mixed.yaml': `${service('api', 82, ', namespace: far')}---\n${service('api', 81)}`,
      },
    ),
    objects: BOTH,
    problems: [LEFT_OUT],
    findings: [['overlay/mixed.yaml:13', 'http', 'adds a second port']],
  },
  'component-patches-remote-object': {
    files: overlay([WITH_REMOTE, 'components: [../extra]'], {
      'extra/kustomization.yaml': component('patches: [{ path: other.yaml }]'),
      'extra/other.yaml': service('other'),
    }),
    objects: BOTH,
    problems: [LEFT_OUT],
  },
  'shared-component-patches-remote-object': {
    files: overlay(['resources: [../api, ../far]'], {
      'api/kustomization.yaml': 'resources: [api.yaml]\ncomponents: [../extra]\n',
      'far/kustomization.yaml': `resources: ["${REMOTE}"]\ncomponents: [../extra]\n`,
      'extra/kustomization.yaml': component('patches: [{ path: port.yaml }]'),
      'extra/port.yaml': service('api', 81),
    }),
    objects: [],
    problems: [
      ['extra/kustomization.yaml:3', 'out-of-reach', 'may depend on a part'],
      ['far/kustomization.yaml:1', 'out-of-reach', 'remote'],
    ],
  },
  'patch-that-cannot-mean-the-remote-base': {
    files: overlay([WITH_REMOTE], {
      'api/kustomization.yaml': 'resources: [api.yaml]\npatches: [{ path: typo.yaml }]\n',
      'api/typo.yaml': service('apj'),
    }),
    objects: [],
    problems: [
      ['api/kustomization.yaml:2', 'broken', 'matches no object'],
      [`${TOP}:1`, 'out-of-reach', 'remote'],
    ],
  },
  'absent-patch-may-delete-the-old-port': {
    files: overlay([LOCAL, 'patches: [{ path: port.yaml }, { path: local.yaml }]']),
    objects: [],
    problems: [[`${TOP}:2`, 'out-of-reach', 'was not built: `local.yaml` is not here']],
  },
  'absent-patch-with-a-target': {
    files: overlay([LOCAL, 'patches: [{ path: local.yaml, target: { name: api } }, { path: port.yaml }]']),
    objects: ['Service/web'],
    problems: [[`${TOP}:2`, 'out-of-reach', 'and the objects that it may change']],
  },
  'remote-component-of-one-base': {
    files: overlay([LOCAL, PATCH], { 'api/kustomization.yaml': `resources: [api.yaml]\ncomponents: ["${REMOTE}"]\n` }),
    objects: ['Service/web'],
    problems: [['api/kustomization.yaml:2', 'out-of-reach', 'and the objects that it may change']],
  },
  'transformer-plugin': {
    files: overlay([LOCAL, PATCH, 'transformers: [run.yaml]'], {
      'overlay/run.yaml': 'apiVersion: example.invalid/v1\nkind: Run\nmetadata: { name: a }\n',
    }),
    objects: [],
    problems: [[`${TOP}:3`, 'out-of-reach', 'runs a plugin']],
  },
  'generator-plugin': {
    files: overlay([LOCAL, 'generators: [run.yaml]'], {
      'overlay/run.yaml': 'apiVersion: example.invalid/v1\nkind: Run\nmetadata: { name: a }\n',
    }),
    objects: BOTH,
    problems: [[`${TOP}:2`, 'out-of-reach', 'runs a plugin']],
  },
  'replacement-from-remote-object': {
    files: overlay([WITH_REMOTE, PATCH, 'namePrefix: a-', 'replacements: [{ path: copy.yaml }]'], {
      'overlay/copy.yaml': replacement('kind: ConfigMap, name: remote'),
    }),
    objects: ['Service/a-web'],
    problems: [LEFT_OUT, [`${TOP}:4`, 'out-of-reach', 'a replacement may read']],
  },
  'replacement-from-uncertain-object': {
    files: overlay([
      LOCAL,
      'patches: [{ path: local.yaml, target: { name: web } }]',
      `replacements: [${replacement('name: web, fieldPath: spec.ports.0.name')}]`,
    ]),
    objects: [],
    problems: [
      [`${TOP}:2`, 'out-of-reach', 'is not here'],
      [`${TOP}:3`, 'out-of-reach', 'a replacement may read'],
    ],
  },
  'replacement-from-absent-generator-file': {
    files: overlay([
      LOCAL,
      'configMapGenerator: [{ name: a, envs: [local.env], options: { disableNameSuffixHash: true } }]',
      `replacements: [${replacement('kind: ConfigMap, fieldPath: data.NAME')}]`,
    ]),
    objects: ['ConfigMap/a', 'Service/web'],
    problems: [
      [`${TOP}:2`, 'assumed', 'empty file'],
      [`${TOP}:3`, 'out-of-reach', 'a replacement may read'],
    ],
  },
  'variable-from-remote-object': {
    files: overlay([WITH_REMOTE, 'vars: [{ name: A, objref: { apiVersion: v1, kind: Service, name: remote } }]']),
    objects: [],
    problems: [
      [`${TOP}:1`, 'out-of-reach', 'may depend on a part'],
      [`${TOP}:1`, 'out-of-reach', 'remote'],
    ],
  },
  'encrypted-resource': {
    files: overlay(['resources: [../api, web.yaml, sealed.yaml]', PATCH], {
      'overlay/sealed.yaml': 'data: ENC[AES256_GCM,data:hunter2]\nsops: { version: 3.9.0 }\n',
    }),
    objects: BOTH,
    problems: [[`${TOP}:1`, 'out-of-reach', 'SOPS']],
    findings: SECOND_PORT,
  },
};
