import { describe, expect, test, vi } from 'vitest';
import { builtInShape, createSchemaTable } from '../../server/src/kube/schema/table';

const table = createSchemaTable();
const at = ({ shape }, path: string) =>
  path.split('.').reduce((holder, step) => (step === '[]' ? holder?.items : holder?.fields?.get(step)), shape);

describe('built-in kinds', () => {
  test('a container port has one key for patches and two for server-side apply', () => {
    expect(at(table('apps/v1', 'Deployment'), 'spec.template.spec.containers.[].ports').keys).toEqual({
      patchKey: 'containerPort',
      patchMerges: true,
      mapKeys: ['containerPort', 'protocol'],
      keyDefaults: { protocol: 'TCP' },
      repeatRefusedBy: 'server-side',
    });
  });

  test.each([
    ['v1', 'Pod', 'spec'],
    ['extensions/v1beta1', 'Deployment', 'spec.template.spec'],
    ['apps/v1beta2', 'StatefulSet', 'spec.template.spec'],
    ['batch/v1beta1', 'CronJob', 'spec.jobTemplate.spec.template.spec'],
  ])('%s %s holds a pod', (apiVersion, kind, path) => {
    expect(at(table(apiVersion, kind), path)).toBe(builtInShape('PodSpec'));
  });

  test.each([
    ['networking.k8s.io/v1', 'NetworkPolicy', 'spec.ingress.[].ports'],
    ['v1', 'ServiceAccount', 'imagePullSecrets'],
    ['v1', 'Pod', 'spec.tolerations'],
    ['v1', 'Pod', 'status.conditions'],
    ['example.com/v1', 'Deployment', 'spec.template.spec.containers'],
  ])('%s %s has no keyed list at %s', (apiVersion, kind, path) => {
    expect(at(table(apiVersion, kind), path)?.keys).toBeUndefined();
  });

  test.each([
    ['v1', 'ConfigMap'],
    ['extensions/v1beta1', 'Ingress'],
    ['policy/v1beta1', 'PodSecurityPolicy'],
  ])('%s %s is built in, and no CRD is looked for', (apiVersion, kind) => {
    const findCrd = vi.fn();
    const schema = createSchemaTable(findCrd)(apiVersion, kind);
    expect([schema.isCustom, at(schema, 'metadata.finalizers').keys.patchMerges]).toEqual([false, true]);
    expect(findCrd).not.toHaveBeenCalled();
  });
});

describe('custom resources', () => {
  const ports = {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['port', 'protocol'],
    items: { properties: { protocol: { default: 'TCP' }, weight: { default: 1 } } },
  };
  const schema = {
    openAPIV3Schema: { properties: { spec: { properties: { ports } }, status: { properties: { ports } } } },
  };
  const crd = (version: string) => ({ spec: { versions: [{ name: version, schema }] } });

  test.each([
    ['v1', crd('v1')],
    ['v1beta1, with one version', { spec: { version: 'v1', validation: schema } }],
    ['v1beta1, with a shared schema', { spec: { versions: [{ name: 'v0' }, { name: 'v1' }], validation: schema } }],
  ])('a CRD of %s gives keys and their defaults', (_form, definition) => {
    const widget = createSchemaTable(() => definition)('example.com/v1', 'Widget');
    expect(at(widget, 'spec.ports').keys).toEqual({
      mapKeys: ['port', 'protocol'],
      keyDefaults: { protocol: 'TCP' },
      repeatRefusedBy: 'all',
    });
    expect(at(widget, 'status')).toBeUndefined();
  });

  test.each([null, 'text', { spec: { versions: [null, { name: 'v1', schema: [] }] } }, crd('v2')])(
    'the CRD %j leaves only metadata',
    (definition) => {
      const widget = createSchemaTable(() => definition)('example.com/v1', 'Widget');
      expect([...widget.shape.fields.keys()]).toEqual(['metadata']);
      expect(at(widget, 'metadata.ownerReferences').keys).toEqual({ mapKeys: ['uid'], repeatRefusedBy: 'server-side' });
    },
  );

  test('a kind is looked up once', () => {
    const findCrd = vi.fn();
    const schemas = createSchemaTable(findCrd);
    expect(schemas('example.com/v1', 'Widget')).toBe(schemas('example.com/v1', 'Widget'));
    expect(findCrd.mock.calls).toEqual([['example.com', 'Widget']]);
  });

  test.each([
    ['gateway.networking.k8s.io/v1', 'Gateway', 'spec.listeners'],
    ['monitoring.coreos.com/v1', 'PrometheusRule', 'spec.groups'],
    ['cert-manager.io/v1', 'Issuer', 'spec.acme.solvers.[].http01.ingress.podTemplate.spec.imagePullSecrets'],
  ])('%s %s is shipped', (apiVersion, kind, path) => {
    expect(at(table(apiVersion, kind), path).keys).toMatchObject({ mapKeys: ['name'], repeatRefusedBy: 'all' });
  });

  test('a local CRD overrides the shipped one, and the pod inside keeps its types', () => {
    const rollout = createSchemaTable(() => crd('v1alpha1'))('argoproj.io/v1alpha1', 'Rollout');
    expect(at(rollout, 'spec.ports').keys.mapKeys).toEqual(['port', 'protocol']);
    expect(at(rollout, 'spec.template.spec.containers.[].env')).toMatchObject({
      keys: { isEmbedded: true },
      items: { type: 'EnvVar' },
    });
  });

  test('without a local CRD, a pod list that only some releases key is embedded', () => {
    const rollout = table('argoproj.io/v1alpha1', 'Rollout');
    expect(at(rollout, 'spec.template.spec.containers.[].env').keys.isEmbedded).toBe(true);
    expect(at(rollout, 'spec.template.spec.containers.[].ports').keys.repeatRefusedBy).toBe('all');
  });

  test('only the lists that a CRD leaves unkeyed are embedded', () => {
    const prometheus = table('monitoring.coreos.com/v1', 'Prometheus');
    expect(at(prometheus, 'spec.containers').keys.isEmbedded).toBe(true);
    expect(at(prometheus, 'spec.containers.[].ports').keys.isEmbedded).toBeUndefined();
    expect(at(prometheus, 'spec.containers.[].ports.[]').type).toBe('ContainerPort');
  });
});
