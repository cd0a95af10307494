import { expect, test } from 'vitest';
import { check } from '../support/project';

const custom = (spec, type = 'a.example/v1 A') =>
  `apiVersion: ${type.replace(' ', '\nkind: ')}\nmetadata: { name: a }\nspec:\n${spec.replace(/^/gm, '  ')}\n`;
const list = (name, entry, marker = '') => `${name}:\n  - ${entry}\n  - ${entry} ${marker && `#@ ${marker}`}`;

test('a list that the catalog keys is an error, by its published CRD', async () => {
  const spec =
    'template: { spec: { containers: [{ image: a, env: [{ name: A }, { name: A }] }] } } #@ duplicate-env A error';
  const [finding] = await check(custom(spec, 'serving.knative.dev/v1 Service'));
  expect(finding.message).toContain('published CRD');
});

test('a CRD of the repository wins over the catalog', () =>
  check(`${custom('template: { spec: { containers: [{ env: [{ name: A }, { name: A }] }] } } #@ duplicate-env A warning', 'serving.knative.dev/v1 Service')}---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: services.serving.knative.dev }
spec: { group: serving.knative.dev, names: { kind: Service }, versions: [{ name: v1 }] }
`));

test.each([
  list('volumes', '{ name: data, emptyDir: {} }', 'duplicate-entry data warning'),
  list('extraEnv', '{ name: A, valueFrom: { secretKeyRef: { name: a, key: b } } }', 'duplicate-env A warning'),
  list('storage', '{ name: data, mountPath: /data }', 'duplicate-entry /data warning'),
  list('sidecars', '{ name: app, image: a }', 'duplicate-entry app warning'),
  'steps: [{ script: a, env: [{ name: A }, { name: A }] }] #@ duplicate-env A warning',
  'main: { image: a, ports: [{ containerPort: 1 }, { containerPort: 1 }] } #@ duplicate-container-port 1 warning',
  'pod: { containers: [{ name: a }], imagePullSecrets: [{ name: b }, { name: b }] } #@ duplicate-entry b warning',
])('is known by its shape: %s', async (spec) => {
  expect((await check(custom(spec)))[0].message).toContain('looks like a list of a pod');
});

test.each([
  list('headers', '{ name: A, value: b }'),
  list('env', '{ name: A, value: b, container: c }'),
  list('env', '{ name: A, value: [b] }'),
  list('volumes', '{ name: a, size: 1Gi }'),
  list('volumes', '{ name: a, secret: { vaultPath: b } }'),
  list('images', '{ name: a, image: b }'),
  list('ports', '{ containerPort: 1 }'),
  'values: { env: [{ name: A }, { name: A }] }',
  'pattern: { containers: [{ name: "*" }, { name: "*" }] }',
])('is not a list of a pod: %s', (spec) => check(custom(spec)));
