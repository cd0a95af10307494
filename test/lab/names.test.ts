import { expect, test } from 'vitest';
import { acceptedNames } from '../support/cluster';
import { stream, workspace } from '../references/workspace';

const NAMES = [
  'web',
  'w',
  '1a',
  '80',
  '8-0',
  'a-b',
  'a--b',
  '-a',
  'a-',
  'Web',
  'a.b',
  'a_b',
  'a b',
  'a=b',
  'é',
  '~$(',
  ...[15, 16, 63, 64].map((length) => 'a'.repeat(length)),
];

const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'web' }, spec });
const pod = (container, more) =>
  object('v1', 'Pod', { containers: [{ name: 'app', image: 'app', ...container }], ...more });
const service = (name) => object('v1', 'Service', { ports: [{ name, port: 80 }] });
const ingress = (name) =>
  object('networking.k8s.io/v1', 'Ingress', { defaultBackend: { service: { name: 'web', port: { name } } } });

test.each([
  ['container port', (name) => [pod({ ports: [{ name, containerPort: 80 }] })]],
  ['Service port', (name) => [service(name)]],
  ['Service port that an Ingress uses', (name) => [service(name), ingress(name)]],
  ['variable', (name) => [pod({ env: [{ name }] })]],
  ['volume', (name) => [pod({}, { volumes: [{ name, emptyDir: {} }] })]],
])('a %s can be renamed to just the names that the server accepts', (_, objectsWith) => {
  // A template is validated as a pod is, and needs no service account.
  const submitted = NAMES.map((name, index) => {
    const { kind, apiVersion, spec } = objectsWith(name).at(-1);
    const metadata = { name: `name-${index}` };
    return kind === 'Pod'
      ? { apiVersion, kind: 'PodTemplate', metadata, template: { spec } }
      : { apiVersion, kind, metadata, spec };
  });
  const accepted = acceptedNames(['create', '--dry-run=server'], submitted);
  const { rename } = workspace(stream(...objectsWith('old').map((one) => JSON.stringify(one))).replace('old', '‸old'));
  expect(NAMES.filter((name) => !rename(name).refusal)).toEqual(
    NAMES.filter((_, index) => accepted.has(`name-${index}`)),
  );
});
