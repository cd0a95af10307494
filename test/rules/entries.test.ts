import { describe, expect, test } from 'vitest';
import { container, deployment } from '../support/manifests';
import { check, project } from '../support/project';

describe('duplicate-entry', () => {
  test('has the severity of its consequence', () =>
    check(
      deployment(`
imagePullSecrets: [{ name: registry }, { name: registry }] #@ duplicate-entry registry warning
volumes: [{ name: data }, { name: data }] #@ duplicate-entry data error
tolerations: [{ key: a }, { key: a }]
initContainers: [{ name: app }]
containers:
  - name: app #@ duplicate-entry app error
    volumeMounts:
      - { name: data, mountPath: /a }
      - { name: data, mountPath: /b }
      - { name: other, mountPath: /a } #@ duplicate-entry /a error`),
    ));

  test('finds a repeat in a set, on any kind', () =>
    check(
      'apiVersion: example.com/v1\nkind: Thing\nmetadata: { finalizers: [a/b, a/b] } #@ duplicate-entry a/b error',
      {
        method: 'server-side',
      },
    ));

  test('combines the names of one host alias', async () => {
    const files = project(
      deployment('hostAliases:\n  - { ip: 192.0.2.1, hostnames: [a] }\n  - { ip: 192.0.2.1, hostnames: [b] }'),
    );
    await files.fix('unsafe');
    expect(files.read()).toBe(deployment('hostAliases:\n  - { ip: 192.0.2.1, hostnames: [a, b] }'));
  });

  test('does not invent the name of a Secret', async () => {
    const fixes = await project(deployment('imagePullSecrets: [{ name: a }, { name: a }]')).fixes();
    expect(fixes.map(({ text }) => text)).toEqual([deployment('imagePullSecrets: [{ name: a }]')]);
  });
});

describe('custom resources', () => {
  const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: doors.example.com }
spec:
  group: example.com
  names: { kind: Door }
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            locks:
              type: array
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [name, side]
              items: { properties: { name: { type: string }, side: { type: string, default: in } } }
`;
  const door = (marker) => `apiVersion: example.com/v1
kind: Door
keys: [{ name: A }, { name: A }]
locks:
  - { name: a }
  - { name: a, side: out }
  - { name: a, side: in } ${marker}
`;
  const found = door('#@ duplicate-entry a error');

  test('are silent with no CRD', () => check(door('')));
  test('take keys and defaults from a CRD in the workspace', () =>
    check({ 'crds/door.yaml': crd, 'app/door.yaml': found }));
  test('or beside the one file that is checked', () =>
    check({ 'crd.yaml': crd, 'door.yaml': found }, { paths: ['door.yaml'] }));
  test('or in a path that the settings name', () =>
    check({
      '.gitignore': 'vendor',
      'vendor/door.yaml': crd,
      '.mergelint.yaml': 'crds: [vendor]',
      'door.yaml': found,
    }));
  test("or in a chart's render", () =>
    check({
      'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0',
      'templates/crd.yaml': crd.replace('example.com\n  names', '{{ print "example" ".com" }}\n  names'),
      'templates/door.yaml': found,
    }));

  test('an embedded pod gets the pod rules, with no claim that its CRD may belie', async () => {
    const [{ message }] = await check(
      `apiVersion: argoproj.io/v1alpha1
kind: Rollout
spec: { template: { spec: { containers: [{ name: app, env: [{ name: A }, { name: A }] }] } } } #@ duplicate-env A warning`,
      { method: 'server-side' },
    );
    expect(message).toMatch(/Unless its CRD keys this list, the custom resource stores both/);
  });
});

describe('key-before-merge', () => {
  const entry = (lines) => container(`env:\n  - &base\n    name: MODE\n    value: a\n  - ${lines.join('\n    ')}`);

  test('is silent where the key is below, or has the merged value', () =>
    check(entry(['value: a', '<<: *base', 'name: LEVEL'])));

  test('moves the key below `<<`, which is unsafe where that parts two duplicates', async () => {
    const files = project(entry(['name: LEVEL', '<<: *base']));
    expect(await files.findings()).toEqual(['app.yaml:16 duplicate-env MODE', 'app.yaml:16 key-before-merge name']);
    expect(await files.fixes({}, 1)).toMatchObject([{ text: entry(['<<: *base', 'name: LEVEL']), isSafe: false }]);
    await files.fix('unsafe');
    expect(files.read()).toBe(entry(['<<: *base', 'name: LEVEL']));
  });

  test('is a safe fix anywhere else', async () => {
    const files = project(entry(['value: b', '<<: *base', 'name: LEVEL']));
    await files.fix('safe');
    expect(files.read()).toBe(entry(['<<: *base', 'value: b', 'name: LEVEL']));
  });
});
