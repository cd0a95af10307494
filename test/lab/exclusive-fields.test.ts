import { expect, test } from 'vitest';
import { findClashes } from '../../server/src/kube/clashes';
import { EXCLUSIVE_GROUPS } from '../../server/src/kube/exclusive-groups';
import { explain } from '../../server/src/rules/explain/explain';
import { asList, createNamespace, run } from '../support/cluster';
import { buildSample, listPlaces, listSettings, type Setting } from '../support/exclusive-samples';
import { CHART, container } from '../support/manifests';
import { project } from '../support/project';

const namespace = createNamespace();

/** Each sample with the server's complaint about it, which is empty if it is accepted. */
function tryOnServer(samples) {
  const objects = samples.map(({ object }, index) => ({ ...object, metadata: { name: `s${index}x` } }));
  const args = ['create', '--dry-run=server', '--validate=false', '-o', 'name', '-n', namespace, '-f', '-'];
  const { stdout, stderr } = run('kubectl', args, asList(objects));
  const errors = stderr.split(/^(?=Error|The \w+ "|Warning)/m).filter((text) => !text.startsWith('Warning'));
  return samples.map((sample, index) => ({
    ...sample,
    isAccepted: stdout.includes(`/s${index}x\n`),
    error: errors.find((text) => text.includes(`"s${index}x"`)) ?? '',
  }));
}

const describeSample = (type: string, place: string, settings: Setting[]) => ({
  label: `${type} ${place} ${JSON.stringify(settings)}`,
  object: buildSample(type, place, settings),
});

/** A pod's rows are tried in full in a Pod, and at one place with one pair in each other kind that holds a pod. */
const ROWS = [...EXCLUSIVE_GROUPS].flatMap(([type, groups]) =>
  groups.flatMap((group) => {
    const isRepeat = group.at.includes('template.spec');
    const settings = listSettings(group).slice(0, isRepeat ? 2 : undefined);
    return listPlaces(group)
      .slice(0, isRepeat ? 1 : undefined)
      .map((place) => ({ type, group, place, settings }));
  }),
);

function listPairs(settings: Setting[][]): Setting[][] {
  return settings.flatMap((ones, index) => {
    const others = settings.slice(index + 1).flat();
    return ones.flatMap((one) => others.map((other) => [one, other]));
  });
}

test('the server refuses each pair of the table, in words that `explain` knows', () => {
  const samples = ROWS.flatMap(({ type, place, settings }) =>
    listPairs(settings).map((pair) => describeSample(type, place, pair)),
  );
  const wrong = tryOnServer(samples).filter(
    ({ object, error }) => findClashes(object).length === 0 || !explain(error)?.codes.includes('exclusive-fields'),
  );
  expect(wrong.map(({ label, error }) => `${label}: ${error}`)).toEqual([]);
});

test('a field alone, or beside a null or a blank, is reported only where the server refuses it', () => {
  const samples = ROWS.filter(({ group }) => !group.at.includes('template.spec')).flatMap(
    ({ type, group, place, settings }) => {
      const alone = settings.flat().map((setting) => [setting]);
      const besideUnset = listPairs(settings.slice(0, 2)).flatMap((pair) =>
        [pair, pair.toReversed()].flatMap(([kept, [path, value]]) => {
          const blanks = (group.blanks ?? []).filter((blank) => typeof blank === typeof value);
          return [null, ...blanks].map((unset): Setting[] => [kept, [path, unset]]);
        }),
      );
      return [...alone, ...besideUnset]
        .filter(([[path]]) => path !== 'localhostProfile' /* which needs a `type` */)
        .map((each) => describeSample(type, place, each));
    },
  );
  const wrong = tryOnServer(samples).filter(({ object, isAccepted }) => isAccepted !== !findClashes(object).length);
  expect(wrong.map(({ label, error }) => `${label}: ${error}`)).toEqual([]);
});

const TEMPLATE = container('livenessProbe: {{- toYaml .Values.livenessProbe | nindent 12 }}');
const DEFAULTS = 'livenessProbe:\n  httpGet: { port: 80 }\n';
const SUBCHART = `-- charts/api/Chart.yaml --\napiVersion: v2\nname: api\nversion: 1.0.0
-- charts/api/values.yaml --\n${DEFAULTS}-- charts/api/templates/app.yaml --\n${TEMPLATE}`;
const OWN = 'livenessProbe:\n  exec: { command: [check] }\n';
const NESTED = `api:\n  ${OWN.replace('\n', '\n  ')}`;

/** Whether the server takes what Helm 3 renders, and what Helm 4 does. */
const tryBothHelms = (root: string, ...args: string[]) =>
  ['helm3', 'helm'].map((helm) => {
    const { stdout } = run(helm, ['template', root, ...args]);
    return run('kubectl', ['create', '--dry-run=server', '-n', namespace, '-f', '-'], stdout).accepted;
  });

test.each([
  ['a chart', `-- values.yaml --\n${DEFAULTS}-- templates/app.yaml --\n${TEMPLATE}-- values-prod.yaml --\n${OWN}`],
  ['a subchart', `${SUBCHART}-- values-prod.yaml --\n${NESTED}`],
])('the null of the fix removes the default of %s under both Helms', async (_, files) => {
  const { root, fix } = project(CHART + files);
  const attempt = () => tryBothHelms(root, '-f', `${root}/values-prod.yaml`);
  expect(attempt()).toEqual([false, false]);
  await fix();
  expect(attempt()).toEqual([true, true]);
});

test("in a parent chart's own values, only Helm 3 heeds the null", async () => {
  const { root, fixes, write } = project(`${CHART}${SUBCHART}-- values.yaml --\n${NESTED}`);
  const [{ text }] = await fixes({ method: 'client-side' });
  write({ 'values.yaml': text });
  expect(tryBothHelms(root)).toEqual([true, false]);
});
