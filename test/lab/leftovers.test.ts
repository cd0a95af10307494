import { expect, test } from 'vitest';
import { explain } from '../../server/src/rules/explain/explain';
import { mergelint } from '../cli/run';
import { lab } from '../support/lab';
import { CHART, container, env, service } from '../support/manifests';

const APPLY = 'kubectl apply -f app.yaml';
const SERVER_SIDE = 'kubectl apply --server-side -f app.yaml';
const HELM3 = 'helm3 upgrade --install demo .';
const HELM4 = 'helm upgrade --install demo .';

const withSpec = (spec, text = container('')) => text.replace('spec:\n', `spec:\n  ${spec}\n`);
const statefulSet = (text) => text.replace('Deployment', 'StatefulSet');
const PROBE = container('livenessProbe: { httpGet: { port: 80 } }');
const FROM_SECRET = container('env: [{ name: A, valueFrom: { secretKeyRef: { name: a, key: b } } }]');
const RECREATE = { before: container(''), after: withSpec('strategy: { type: Recreate }') };
const ON_DELETE = {
  before: statefulSet(container('')),
  after: statefulSet(withSpec('updateStrategy: { type: OnDelete }')),
};
const PORTS = 'ports: [{ port: 80 }]';
const HEADLESS = service(`clusterIP: None\n${PORTS}`);
const SCALE = 'kubectl scale deployment/demo --replicas=3';
const SET_ENV = 'kubectl set env deployment/demo A=by-hand';
const SWAP_HANDLER = `kubectl patch deployment/demo -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","livenessProbe":{"httpGet":null,"tcpSocket":{"port":80}}}]}}}}'`;

interface Trial {
  readonly deploy: string;
  readonly before: string;
  /** What is done to the live object by hand. */
  readonly edit?: string;
  readonly after?: string;
  readonly advice: string;
  /** How to go on afterwards, if not with `deploy`. */
  readonly next?: string;
}

const BACK = `${HELM4} --server-side=true`;

test.each<Trial>([
  { deploy: SERVER_SIDE, ...RECREATE, advice: APPLY },
  { deploy: HELM4, ...RECREATE, advice: 'helm upgrade demo . --server-side=false', next: BACK },
  { deploy: APPLY, ...ON_DELETE, advice: 'kubectl replace --save-config -f app.yaml' },
  { deploy: HELM3, ...ON_DELETE, advice: BACK.replace(' --install', ''), next: HELM4 },
  { deploy: APPLY, before: service(PORTS), after: HEADLESS, advice: 'kubectl delete service/demo' },
  {
    deploy: HELM4,
    before: HEADLESS,
    after: service(`type: NodePort\n${PORTS}`),
    advice: 'kubectl delete service/demo',
  },
  { deploy: HELM4, before: withSpec('replicas: 1'), edit: SCALE, advice: 'helm upgrade demo . --force-conflicts' },
  {
    deploy: HELM4,
    before: FROM_SECRET,
    edit: SET_ENV,
    advice: 'helm upgrade demo . --server-side=false --force-replace',
    next: BACK,
  },
  { deploy: HELM3, before: PROBE, edit: SWAP_HANDLER, advice: 'helm upgrade demo . --force' },
  { deploy: SERVER_SIDE, before: PROBE, edit: SWAP_HANDLER, advice: 'kubectl replace --save-config -f app.yaml' },
])('%#: $deploy is refused, and $advice works', async ({ deploy, before, edit, after = before, advice, next }) => {
  const isHelm = deploy.startsWith('helm');
  const file = isHelm ? 'templates/app.yaml' : 'app.yaml';
  const cluster = lab(`${isHelm ? CHART : ''}-- ${file} --\n${before}`);
  cluster.run(deploy);
  if (edit) cluster.run(edit);
  cluster.write({ [file]: after });
  const predict = async () => {
    const input = cluster.run(`kubectl get -o yaml --show-managed-fields -f ${file}`);
    const args = ['predict', '-', isHelm ? '.' : file, '--format', 'json'];
    return JSON.parse((await mergelint(cluster.root, args, { input })).stdout).objects[0];
  };
  const { verdict, rollout } = await predict();
  expect([verdict, rollout.command.replace(/ --namespace=\S+/, '')]).toEqual(['rejected', advice]);
  expect(explain(cluster.attempt(deploy).stderr)?.codes).toContain('deploy-rejected');
  cluster.run(deploy === HELM3 ? rollout.command.replace(/^helm(?=.*--force$)/, 'helm3') : rollout.command);
  cluster.run(next ?? deploy);
  cluster.expectStored(file);
});

test('a Helm 3 release that was scaled by hand moves to server-side only when forced', async () => {
  const version = (...pairs) => ({ 'templates/app.yaml': withSpec('replicas: 1', container(env(...pairs))) });
  const cluster = lab(CHART);
  cluster.write(version('A=1', 'A=2'));
  cluster.run(HELM3);
  cluster.run(SCALE);
  cluster.write(version('A=2'));
  const input = cluster.run('kubectl get deployment/demo -o yaml --show-managed-fields');
  const { stdout } = await mergelint(cluster.root, ['predict', '-', '.', '--format', 'json'], { input });
  const { command } = JSON.parse(stdout).objects[0].rollout;
  expect(command).toMatch(/ --server-side=true --force-conflicts$/);
  cluster.run(command);
  cluster.expectStored('templates/app.yaml');
  expect(explain(cluster.attempt(`${HELM4} --force`).stderr).markdown).toContain('`--force-conflicts`');
});

test('a null takes a StatefulSet to OnDelete client-side, as `explain` says', () => {
  const cluster = lab(ON_DELETE.before);
  cluster.run(APPLY);
  cluster.write(ON_DELETE.after.replace('OnDelete', 'OnDelete, rollingUpdate: null'));
  cluster.run(APPLY);
  cluster.expectStored();
});
