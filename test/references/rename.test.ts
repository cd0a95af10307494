import { create } from 'tar';
import { describe, expect, test } from 'vitest';
import { makeFolder } from '../support/folder';
import { deployment, object, service, stream, workspace } from './workspace';

function renames(title, files, name = 'renamed', written = name) {
  test(title, () => {
    const { rename, edited, expected } = workspace(files);
    const result = rename(name);
    expect(result.refusal).toBeUndefined();
    expect(edited(result.edits)).toEqual(expected(written));
  });
}

function refuses(title, files, name, words) {
  test(`refuses ${title}`, () => expect(workspace(files).rename(name).refusal).toContain(words));
}

const port = (name) => `ports: [{name: ${name}, containerPort: 80}]`;
const target = (name) => `{port: 80, targetPort: ${name}}`;
const policy = (spec) => object('networking.k8s.io/v1', 'NetworkPolicy', 'p', `spec: ${spec}`);
const monitor = (kind, spec, meta) => object('monitoring.coreos.com/v1', kind, 'm', `spec: ${spec}`, meta);

describe('a container port', () => {
  renames(
    'with the probes and hooks of its own container',
    deployment(
      'web',
      `${port('‸«http»')}, livenessProbe: {httpGet: {port: "«http»"}}, startupProbe: {tcpSocket: {port: '«http»'}},
        lifecycle: {preStop: {httpGet: {port: «http»}}}, args: [http]`,
      { others: `{name: side, image: side, ${port('http')}, readinessProbe: {httpGet: {port: http}}}` },
    ),
  );
  renames('from a Service in another file, leaving another app alone', {
    'web.yaml': deployment('web', port('«http»')),
    'service.yaml': service('web', '{name: http, port: 80, targetPort: «ht‸tp»}'),
    'api.yaml': stream(deployment('api', port('http')), service('api', target('http'))),
  });
  renames('in each of two files with the same text, by itself', {
    'a/web.yaml': deployment('web', port('‸«http»')),
    'b/web.yaml': deployment('web', port('http')),
  });
  renames(
    'in both workloads that one Service selects',
    stream(
      deployment('blue', port('‸«http»'), { app: 'web' }),
      deployment('green', `${port('«http»')}, livenessProbe: {httpGet: {port: «http»}}`, { app: 'web' }),
      service('web', target('«http»')),
    ),
  );
  renames(
    'only for the protocol of the Service port',
    stream(deployment('web', port('‸«dns»')), service('web', '{port: 53, protocol: UDP, targetPort: dns}')),
  );
  renames(
    'of a sidecar, but not of another init container',
    stream(
      deployment('web', 'args: []', {
        pod: `initContainers: [{name: a, image: a, ${port('http')}}, {name: b, image: b, restartPolicy: Always, ${port('‸«http»')}}]`,
      }),
      service('web', target('«http»')),
    ),
  );
  renames(
    'the second of two duplicates, which nothing resolves to',
    stream(
      deployment('web', 'ports: [{name: http, containerPort: 80}, {name: ‸«http», containerPort: 81}]'),
      service('web', target('http')),
    ),
  );
  renames(
    'in a CronJob',
    object(
      'batch/v1',
      'CronJob',
      'c',
      `spec: {jobTemplate: {spec: {template: {spec: {containers: [{${port('‸«a»')}, livenessProbe: {tcpSocket: {port: «a»}}}]}}}}}`,
    ),
  );
  renames(
    'in NetworkPolicies, for the pod that receives the traffic',
    stream(
      deployment('web', port('‸«http»')),
      deployment('api', port('http')),
      policy(`{podSelector: {matchLabels: {app: web}}, ingress: [{ports: [{port: «http»}]}],
        egress: [{to: [{podSelector: {matchLabels: {app: api}}}], ports: [{port: http}]}]}`),
      policy(`{podSelector: {}, egress: [{ports: [{port: «http»}], to: [{podSelector: {matchLabels: {app: web}},
        namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}}]}]}`),
    ),
  );
  renames(
    'in monitors',
    stream(
      deployment('web', port('‸«http»')),
      service('web', '{name: http, port: 80}', { meta: 'labels: {team: a}' }),
      monitor('PodMonitor', '{selector: {matchLabels: {app: web}}, podMetricsEndpoints: [{port: «http»}]}'),
      monitor(
        'ServiceMonitor',
        '{selector: {matchLabels: {team: a}}, endpoints: [{port: http}, {targetPort: «http»}]}',
      ),
    ),
  );
  renames('with quotes where the name would read as a boolean', deployment('web', port('‸«http»')), 'on', '"on"');

  refuses(
    'a name that another container has',
    deployment('web', port('‸http'), { others: `{${port('admin')}}` }),
    'admin',
    'already taken in Deployment/web (app.yaml:11)',
  );
  refuses(
    'a name that the Service would find in another pod',
    stream(
      deployment('a', port('‸http'), { app: 'web' }),
      deployment('b', port('admin'), { app: 'web' }),
      service('web', target('http')),
    ),
    'admin',
    'already taken in Deployment/b',
  );
  refuses(
    'a name that a dangling use has',
    stream(deployment('web', port('‸http')), service('web', target('admin'))),
    'admin',
    'Service/web already uses',
  );
  refuses(
    'to rename other apps for a policy that covers the namespace',
    stream(
      deployment('web', port('‸http')),
      deployment('api', port('http')),
      policy('{podSelector: {}, ingress: [{ports: [{port: http}]}]}'),
    ),
    'admin',
    'both Deployment/web and Deployment/api',
  );
  refuses(
    'a use that resolves to nothing',
    service('web', target('‸http')),
    'admin',
    'no port, variable or volume here',
  );
  refuses(
    'a name that is spelled with escapes',
    deployment('web', `${port('‸http')}, livenessProbe: {httpGet: {port: "h\\x74tp"}}`),
    'a',
    'not written out',
  );
});

describe('namespaces', () => {
  const inNamespace = (name) => ({ meta: `namespace: ${name}` });
  renames(
    'an absent one is default',
    stream(
      deployment('web', port('‸«http»')),
      service('web', target('«http»'), inNamespace('default')),
      service('web', target('http'), inNamespace('other')),
    ),
  );
  renames(
    'an absent one is any, between objects with no other partner',
    stream(deployment('web', port('‸«http»')), service('web', target('«http»'), inNamespace('shop'))),
  );
  renames(
    'also on the Service',
    stream(deployment('web', port('‸«http»'), inNamespace('shop')), service('web', target('«http»'))),
  );
  renames(
    'two stated ones differ',
    stream(deployment('web', port('‸«http»'), inNamespace('a')), service('web', target('http'), inNamespace('b'))),
  );
});

describe('copies of an object', () => {
  renames('independent ones are left alone', {
    'staging/web.yaml': deployment('web', port('‸«http»')),
    'staging/service.yaml': service('web', target('«http»')),
    'prod/web.yaml': deployment('web', port('http')),
    'prod/service.yaml': service('web', target('http')),
    'staging/bundle.yaml': stream(deployment('web', port('http')), service('web', target('http'))),
  });
  renames('also where one copy is of another kind', {
    'a.yaml': stream(deployment('web', port('‸«http»')), service('web', target('«http»'))),
    'b.yaml': stream(
      deployment('web', port('http')).replace('Deployment', 'DaemonSet'),
      service('web', target('http')),
    ),
  });
  renames('those that share one Service move together', {
    'base/web.yaml': deployment('web', port('‸«http»')),
    'base/service.yaml': service('web', target('«http»')),
    'prod/web.yaml': deployment('web', port('«http»')),
  });
  const patch = (spec) => object('apps/v1', 'Deployment', 'web', `spec: {template: {spec: ${spec}}}`);
  renames('a patch overrides and uses the variables of its base', {
    'base/web.yaml': deployment('web', 'env: [{name: ‸«MODE», value: a}]'),
    'prod/env.yaml': patch(
      '{containers: [{name: main, env: [{name: «MODE», value: b}]}, {name: side, env: [{name: MODE}]}]}',
    ),
    'test/args.yaml': patch('{containers: [{name: main, args: [$(«MODE»)]}]}'),
  });
  renames('a patch names the ports of its base', {
    'base/all.yaml': stream(deployment('web', port('‸«http»')), service('web', target('80'))),
    'prod/probe.yaml': patch('{containers: [{name: main, livenessProbe: {httpGet: {port: «http»}}}]}'),
    'prod/service.yaml': object('v1', 'Service', 'web', `spec: {ports: [${target('«http»')}]}`),
  });
});

describe('a Service port', () => {
  const web = (meta = '') => service('web', '{name: ‸«http», port: 80, targetPort: http}', { meta });
  const ingress = (backend) =>
    object(
      'networking.k8s.io/v1',
      'Ingress',
      'i',
      `spec: {defaultBackend: ${backend}, rules: [{http: {paths: [{backend: ${backend}}]}}]}`,
    );
  renames(
    'with whatever names the Service',
    stream(
      web(),
      deployment('web', port('http')),
      ingress('{service: {name: web, port: {name: «http»}}}'),
      ingress('{service: {name: api, port: {name: http}}}'),
      object('extensions/v1beta1', 'Ingress', 'old', 'spec: {backend: {serviceName: web, servicePort: «http»}}'),
      object('v1', 'Endpoints', 'web', 'subsets: [{ports: [{name: «http»}]}]'),
      object(
        'discovery.k8s.io/v1',
        'EndpointSlice',
        's',
        'ports: [{name: «http»}]',
        'labels: {kubernetes.io/service-name: web}',
      ),
      object('route.openshift.io/v1', 'Route', 'r', 'spec: {to: {name: web}, port: {targetPort: «http»}}'),
      monitor(
        'Prometheus',
        '{alerting: {alertmanagers: [{name: web, namespace: default, port: «http»}]}}',
        'namespace: ops',
      ),
    ),
  );
  const scrape = (selector, name, namespaces = '{matchNames: [shop]}') =>
    monitor(
      'ServiceMonitor',
      `{selector: {matchExpressions: [${selector}]}, namespaceSelector: ${namespaces}, endpoints: [{port: ${name}}]}`,
      'namespace: ops',
    );
  renames(
    'with the ServiceMonitors that select it',
    stream(
      web('namespace: shop, labels: {team: a}'),
      scrape('{key: team, operator: In, values: [a, b]}', '«http»'),
      scrape('{key: team, operator: NotIn, values: [a]}', 'http'),
      scrape('{key: team, operator: Exists}, {key: old, operator: DoesNotExist}', '«http»', '{any: true}'),
      scrape('{key: team, operator: Exists}', 'http', '{}'),
    ),
  );
  refuses(
    'a name that is too long for its Ingress',
    stream(web(), ingress('{service: {name: web, port: {name: http}}}')),
    'a'.repeat(16),
    'at most 15',
  );
});

describe('a variable', () => {
  renames(
    'in later values, commands and mounts',
    deployment(
      'web',
      `env: [{name: A, value: $(DIR)}, {name: ‸«DIR», value: x}, {name: B, value: "$(«DIR»):$$(DIR):$$$(«DIR»):$(DIRS):$DIR"}],
        command: [$(«DIR»)], args: ['--é😀=$(«DIR»)'], volumeMounts: [{subPathExpr: $(«DIR»)/a}], livenessProbe: {exec: {command: [$(«DIR»)]}}`,
      { others: '{name: side, args: [$(DIR)]}' },
    ),
  );
  const twice = (first, second) =>
    deployment(
      'web',
      `env: [{name: ${first}, value: a}, {name: ${second}, value: "$(${first.replace('‸', '')}),b"}], args: [$(${second.replace('‸', '')})]`,
    );
  renames('the first of two duplicates', twice('‸«F»', 'F'));
  renames('the second of two duplicates', twice('F', '‸«F»'));
  renames(
    'from inside a block scalar, with CRLF',
    'apiVersion: v1\r\nkind: Pod\r\nspec:\r\n  containers:\r\n  - env:\r\n    - name: «A»\r\n    args:\r\n    - |\r\n      a\r\n      b $(‸«A»)\r\n',
  );
  renames('to a name that needs escapes', deployment('web', "env: [{name: '‸«A»'}]"), "it's", "it''s");
  refuses(
    'a name that may come from envFrom',
    deployment('web', 'env: [{name: ‸A}], args: [$(B)]'),
    'B',
    'already uses `B`',
  );
  refuses(
    'a name that would end `$(NAME)`',
    deployment('web', 'env: [{name: ‸A}], args: [$(A)]'),
    'B)',
    'only to letters',
  );
});

describe('a volume', () => {
  renames(
    'with mounts and devices',
    deployment('web', 'volumeMounts: [{name: ‸«data»}], volumeDevices: [{name: «data»}]', {
      pod: 'initContainers: [{volumeMounts: [{name: «data»}]}]\n      volumes: [{name: «data», configMap: {name: data}}]',
    }),
  );
  renames(
    'of a claim template',
    object(
      'apps/v1',
      'StatefulSet',
      'data',
      'spec: {template: {spec: {containers: [{volumeMounts: [{name: ‸«data»}]}]}}, volumeClaimTemplates: [{metadata: {name: «data»}}]}',
    ),
  );
});

describe('aliases', () => {
  renames(
    'an anchored name is edited once',
    deployment('web', `${port('&p ‸«http»')}, livenessProbe: {httpGet: {port: *p}}`),
  );
  renames(
    'a shared list ties the containers that use it',
    deployment('web', 'env: [{name: ‸«A»}], args: &args [$(«A»)]', { others: '{env: [{name: «A»}], args: *args}' }),
  );
  renames(
    'so does a merged entry',
    deployment('web', 'env: [&a {name: ‸«A»}]', { others: '{env: [{<<: *a, value: b}], args: [$(«A»)]}' }),
  );
  refuses(
    'a shared use that one container does not define',
    deployment('web', 'env: [{name: ‸A}], args: &args [$(A)]', { others: '{args: *args}' }),
    'B',
    'means something else',
  );
  refuses(
    'an anchor that another field repeats',
    deployment('web', `${port('&p ‸http')}, args: [*p]`),
    'b',
    'not a use of this name',
  );
});

describe('in a chart', () => {
  const pod = (body) =>
    `apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels: {app: web}\nspec:\n  containers:\n  - name: main\n${body}\n`;
  const chart = (values, body, more = {}) => ({
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/values.yaml': values,
    'chart/templates/pod.yaml': pod(body),
    ...more,
  });
  const ports = '    ports:\n    - name: {{ .Values.port | quote }}';
  renames(
    'edits values and templates',
    chart(
      'port: ‸«http»\nprobe: {httpGet: {port: "«http»"}}\n',
      `${ports}\n    livenessProbe: {{- toYaml .Values.probe | nindent 6 }}`,
      {
        'chart/templates/service.yaml': service('web', target('«http»')),
      },
    ),
  );
  renames(
    'follows a template into the values of another render',
    chart('port: ‸«http»\n', `${ports}\n    livenessProbe: {httpGet: {port: «http»}}`, {
      'chart/values-prod.yaml': 'port: «http»\n',
    }),
  );
  renames(
    'edits a variable in a partly templated string',
    chart(
      'env: {‸«DIR»: a}\nfile: b\n',
      `    env:
    {{- range $name, $value := .Values.env }}
    - name: {{ $name }}
    {{- end }}
    args: ["$(«DIR»)/{{ .Values.file }}"]`,
    ),
  );
  refuses(
    'a computed use',
    chart(
      'port: ‸http\nhalf: ht\n',
      `${ports}\n    livenessProbe:\n      httpGet:\n        port: {{ .Values.half }}tp`,
    ),
    'b',
    'computed',
  );
  refuses(
    'a value that also fills another field',
    chart('port: ‸http\n', `${ports}\n    image: {{ .Values.port }}-server`),
    'b',
    'templates/pod.yaml:11',
  );
  renames(
    'follows an alias in the values',
    chart(
      'port: &p ‸«http»\nprobe: *p\n',
      `${ports}\n    livenessProbe:\n      httpGet:\n        port: {{ .Values.probe }}`,
    ),
  );
  refuses(
    'an alias in the values that fills another field',
    chart('port: &p ‸http\nimage: *p\n', `${ports}\n    image: {{ .Values.image }}`),
    'b',
    'not a use of this name',
  );
  refuses('a name that needs quotes', chart('port: ‸http\n', ports), 'on', 'needs quotes');

  test('warns of a use in a branch that is off', () => {
    const off = { 'chart/templates/service.yaml': '{{- if .Values.expose }}\n  - targetPort: http\n{{- end }}\n' };
    expect(workspace(chart('port: ‸http\n', ports, off)).rename('b').leftovers.message).toContain(
      'templates/service.yaml:2',
    );
    expect(workspace(chart('port: ‸http\n', `${ports}\n  - name: http`)).rename('b')).not.toHaveProperty('leftovers');
  });

  test('refuses a use inside an archive', () => {
    const folder = makeFolder({
      'sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0\n',
      'sub/templates/service.yaml': service('web', target('http')),
    });
    const archive = create({ cwd: folder, gzip: true, sync: true }, ['sub']).read();
    const { rename } = workspace(chart('port: ‸http\n', ports), { '/chart/charts/sub-1.0.0.tgz': archive });
    expect(rename('b').refusal).toContain('inside a chart archive');
  });
});

test('the symbol under the cursor has its definitions and references', () => {
  const files = {
    'a.yaml': deployment('web', port('"http"')),
    'b.yaml': service('web', `${target('http‸')}, ${target('http')}`),
  };
  const at = (file, start) => ({ file, start, end: start + 4 });
  const uses = [...files['b.yaml'].replace('‸', '').matchAll(/http/g)].map(({ index }) => at('/b.yaml', index));
  expect(workspace(files).symbol()).toEqual({
    name: 'http',
    at: uses[0],
    definitions: [at('/a.yaml', files['a.yaml'].indexOf('http'))],
    references: uses,
  });
  expect(workspace(deployment('‸http', port('http'))).symbol()).toBeUndefined();
});
