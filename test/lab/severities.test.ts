import { expect, test } from 'vitest';
import { run } from '../support/cluster';
import { deployment, service } from '../support/manifests';
import { project } from '../support/project';

const holder = (name, ports, extra = '') => `{ name: ${name}, image: a, ports: [${ports}]${extra} }`;
const pod = (spec) => `apiVersion: v1\nkind: Pod\nmetadata: { name: demo }\nspec: { ${spec} }\n`;
const two = (first, second) => `containers: [${holder('a', first)}, ${holder('b', second)}]`;
const one = (ports) => `containers: [${holder('a', ports)}]`;
const withInit = (init, main, extra) =>
  `initContainers: [${holder('i', init, extra)}]\ncontainers: [${holder('a', main)}]`;
const WEB = '{ name: web, containerPort: 80, hostPort: 80 }';

test.each([
  ['an init container with the same port', deployment(withInit(WEB, WEB))],
  ['a sidecar with the same port', deployment(withInit(WEB, WEB, ', restartPolicy: Always'))],
  ['a host port twice in an init container', deployment(withInit(`${WEB}, { containerPort: 81, hostPort: 80 }`, ''))],
  ['a host port on two addresses', deployment(one(`${WEB}, { containerPort: 81, hostPort: 80, hostIP: 127.0.0.1 }`))],
  ['a host port for two protocols', deployment(one(`${WEB}, { containerPort: 81, hostPort: 80, protocol: UDP }`))],
  ['a port and its host port twice', deployment(one(`${WEB}, { containerPort: 80, hostPort: 80 }`))],
  ['two containers, two protocols', deployment(two('{ containerPort: 80 }', '{ containerPort: 80, protocol: UDP }'))],
  [
    'two containers, two host ports',
    deployment(two('{ containerPort: 80, hostPort: 1 }', '{ containerPort: 80, hostPort: 2 }')),
  ],
  ['two containers, one host port', deployment(two('{ containerPort: 80, hostPort: 1 }', '{ containerPort: 80 }'))],
  [
    'two containers, the same host port',
    deployment(two('{ containerPort: 80, hostPort: 1 }', '{ containerPort: 80, hostPort: 1 }')),
  ],
  [
    "a Deployment on the host's network",
    deployment(`hostNetwork: true\n${two('{ containerPort: 80 }', '{ containerPort: 80 }')}`),
  ],
  [
    "two containers of a Pod on the host's network",
    pod(`hostNetwork: true, ${two('{ containerPort: 80 }', '{ containerPort: 80 }')}`),
  ],
  [
    "one container of a Pod on the host's network",
    pod(`hostNetwork: true, ${one('{ containerPort: 80 }, { containerPort: 80 }')}`),
  ],
  [
    'node port 0 twice',
    service('type: NodePort\nports: [{ name: a, port: 1, nodePort: 0 }, { name: b, port: 2, nodePort: 0 }]'),
  ],
  [
    'a node port for two ports and protocols',
    service(
      'type: NodePort\nports: [{ name: a, port: 1, nodePort: 30001 }, { name: b, port: 2, nodePort: 30001, protocol: UDP }]',
    ),
  ],
  [
    'unnamed ports of an ExternalName Service',
    service('type: ExternalName\nexternalName: a.example\nports: [{ port: 1 }, { port: 2 }]'),
  ],
  [
    'a port twice in a headless Service',
    service('clusterIP: None\nports: [{ name: a, port: 1 }, { name: b, port: 1 }]'),
  ],
  [
    'one claim twice',
    deployment(
      'resourceClaims: [{ name: c, resourceClaimName: c }]\ncontainers: [{ name: a, image: a, resources: { claims: [{ name: c }, { name: c }] } }]',
    ),
  ],
])('%s is an error, a warning or nothing, as it is for the API server', async (_, text) => {
  const { accepted, stderr } = run('kubectl', ['create', '--dry-run=server', '-f', '-'], text);
  const severities = (await project(text).check()).findings.map(({ severity }) => severity);
  const worst = ['error', 'warning'].find((severity) => severities.includes(severity));
  expect(worst, stderr).toBe(accepted ? (stderr.includes('Warning') ? 'warning' : undefined) : 'error');
});
