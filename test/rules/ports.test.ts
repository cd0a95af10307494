import { describe, expect, test } from 'vitest';
import { container, deployment, service } from '../support/manifests';
import { check, project } from '../support/project';

describe('duplicate-container-port', () => {
  test('knows a number however it is written, and that no protocol means TCP', () =>
    check(
      container(`
ports:
  - { containerPort: 8080 }
  - { containerPort: 0x1F90, protocol: TCP } #@ duplicate-container-port 8080 warning
  - { containerPort: 93, hostPort: 1 }
  - { containerPort: 93, hostPort: 2 } #@ duplicate-container-port 93 warning
  - { containerPort: 94, hostPort: 3 }
  - { containerPort: 94, hostPort: 3 } #@ duplicate-container-port 94 error`),
    ));

  test('leaves schema errors to other tools', () =>
    check(container('ports: [{ containerPort: 80 }, { containerPort: "80" }, { containerPort: 80, protocol: tcp }]')));

  test("is an error in a Pod on the host's network, but not in its Deployment", () =>
    check(`
apiVersion: v1
kind: Pod
spec: { hostNetwork: true, containers: [{ ports: [{ containerPort: 80 }, { containerPort: 80 }] }] } #@ duplicate-container-port 80 error
---
${deployment('hostNetwork: true\ncontainers: [{ ports: [{ containerPort: 80 }, { containerPort: 80 }] }] #@ duplicate-container-port 80 warning')}`));

  test('renumbers past the other containers, changes the protocol or removes, and none of it by itself', async () => {
    const pod = (second) =>
      deployment(`
containers:
  - name: a
    ports:
      - { name: x, containerPort: 80 }${second && `\n      - { name: z, ${second} }`}
  - { name: b, ports: [{ containerPort: 81 }] }`);
    const fixes = await project(pod('containerPort: 80')).fixes();
    expect(fixes.map(({ text }) => text)).toEqual([
      pod('containerPort: 82'),
      pod('containerPort: 80, protocol: UDP'),
      pod(''),
    ]);
    expect(fixes.filter(({ isAutomatic, isSafe }) => isAutomatic || isSafe)).toEqual([]);
  });

  test('removes by itself only the entry that adds nothing', async () => {
    const files = project(container('ports:\n  - containerPort: 80\n  - name: http\n    containerPort: 80'));
    await files.fix('unsafe');
    expect(files.read()).toBe(container('ports:\n  - name: http\n    containerPort: 80'));
  });
});

describe('shared-merge-key', () => {
  const pairs = (marker) =>
    service(`ports:\n  - { name: a, port: 53 }\n  - { name: b, port: 53, protocol: UDP } ${marker('53')}`) +
    '---\n' +
    deployment(`
topologySpreadConstraints:
  - { topologyKey: zone, whenUnsatisfiable: DoNotSchedule }
  - { topologyKey: zone, whenUnsatisfiable: ScheduleAnyway } ${marker('zone')}`);

  test('is an info, with a rollout step and no fix', async () => {
    const text = pairs((key) => `#@ shared-merge-key ${key} info`);
    const [finding] = await check(text);
    expect(finding.rollout.command).toBe('kubectl apply --server-side --force-conflicts -f app.yaml');
    expect(await project(text).fixes()).toEqual([]);
  });
  test('is a warning for client-side', () =>
    check(
      pairs((key) => `#@ shared-merge-key ${key} warning`),
      { method: 'client-side' },
    ));
  test.each(['server-side', 'replace'])('is silent for %s', (method) =>
    check(
      pairs(() => ''),
      { method },
    ),
  );
});

describe('ports of a Service', () => {
  test('repeats of a port, a name and a node port are errors', () =>
    check(
      service(`
type: NodePort
ports:
  - { name: a, port: 80, nodePort: 30001 }
  - { name: b, port: 80 } #@ duplicate-service-port 80 error
  - { name: a, port: 81 } #@ duplicate-port-name a error
  - { name: c, port: 82, nodePort: 30001, protocol: UDP } #@ port-conflict 30001 error
  - { port: 83 } #@ unnamed-service-port 83 error`),
    ));

  test('one unnamed port, a shared target and a node port for both protocols are fine', () =>
    check(
      `${service('ports: [{ port: 80 }]').replace('demo', 'other')}---\n` +
        service(`
ports:
  - { name: a, port: 53, nodePort: 30053, targetPort: 1 }
  - { name: b, port: 53, nodePort: 30053, targetPort: 1, protocol: UDP }`),
      { method: 'server-side' },
    ));

  test('naming a port is an ordinary edit, unless it is half of a pair', async () => {
    const [plain] = await project(service('ports:\n  - port: 80\n  - { name: b, port: 81 }')).fixes();
    expect(plain).toMatchObject({ isSafe: true, isAutomatic: false });
    expect(plain.text).toBe(service('ports:\n  - name: tcp-80\n    port: 80\n  - { name: b, port: 81 }'));
    const [half] = await project(service('ports:\n  - { name: a, port: 53 }\n  - { port: 53, protocol: UDP }')).fixes();
    expect(half).toMatchObject({ title: 'Name the port `udp-53`', isSafe: false });
  });
});

describe('ports across a pod', () => {
  test('a name or a number in two containers warns, and a host port is refused', () =>
    check(
      deployment(`
containers:
  - name: a
    ports: [{ name: http, containerPort: 80 }, { containerPort: 90, hostPort: 9000 }]
  - name: b
    ports:
      - { name: http, containerPort: 81 } #@ duplicate-port-name http warning
      - { containerPort: 80 } #@ port-conflict 80 warning
      - { containerPort: 91, hostPort: 9000 } #@ port-conflict 9000 error`),
    ));

  test('what the server accepts in silence is silent', () =>
    check(
      deployment(`
initContainers: [{ name: i, ports: [{ containerPort: 1, hostPort: 9000 }] }]
containers:
  - name: a
    ports: [{ containerPort: 80 }, { containerPort: 90, hostPort: 9000 }, { containerPort: 70, hostPort: 0 }]
  - name: b
    ports:
      - { containerPort: 80, protocol: UDP }
      - { containerPort: 91, hostPort: 9000, hostIP: 127.0.0.1 }
      - { containerPort: 71, hostPort: 0 }`),
    ));

  test('a new port name stays within 15 characters', async () => {
    const ports = (name) => `ports: [{ name: metrics-expo-rt, containerPort: 1 }, { name: ${name}, containerPort: 2 }]`;
    const [fix] = await project(container(ports('metrics-expo-rt'))).fixes();
    expect(fix.text).toBe(container(ports('metrics-expo-2')));
  });

  test('NetworkPolicy ports are atomic, and may repeat', () =>
    check(
      'apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec: { egress: [{ ports: [{ port: 53 }, { port: 53 }] }] }',
    ));
});
