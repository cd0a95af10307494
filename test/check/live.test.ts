import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { container, env } from '../support/manifests';
import { project } from '../support/project';

function live(manifest, annotations, namespace = 'shop') {
  const object = parse(manifest);
  Object.assign(object.metadata, { uid: 'u', resourceVersion: '1', namespace, annotations });
  return object;
}
const applied = (manifest) => ({
  'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(parse(manifest))}\n`,
});
const HELM = { 'meta.helm.sh/release-name': 'demo', 'meta.helm.sh/release-namespace': 'shop' };
const list = (...items) => stringify({ apiVersion: 'v1', kind: 'List', items });
const twice = container(env('A=secret-1', 'A=secret-2'));
const once = container(env('A=secret-1'));

describe('objects from a cluster', () => {
  test('the last-applied annotation is checked, and compared with the object', async () => {
    const text = list(live(once, applied(twice)));
    const { findings } = await project().check({ paths: [], input: text });
    expect(findings.map(({ code, at }) => [code, text.slice(at.start, at.end)])).toEqual([
      ['duplicate-env', '"A"'],
      ['entry-missing', '"A"'],
    ]);
    expect(findings[1].message).toMatch(
      /^In the last-applied annotation: `A` was deployed to container `app`, but the live object holds 1 of its 2/,
    );
    expect(findings.map(({ message }) => message).join()).not.toContain('secret');
  });

  test('what others injected is no finding', async () => {
    const object = live(container(env('INJECTED=1', 'A=1')), applied(container(env('A=1'))));
    object.spec.template.spec.containers.unshift({ name: 'proxy', env: [{ name: 'B' }] });
    expect(await project(list(object)).findings()).toEqual([]);
  });

  test('an object of a Helm release does not pass on its own', async () => {
    const { skipped } = await project(list(live(once, HELM))).check();
    expect(skipped).toMatchObject([
      { kind: 'out-of-reach', reason: expect.stringContaining('`helm get all demo -n shop`') },
    ]);
  });

  test("it is compared with the release's manifest", async () => {
    const files = project({
      'live.yaml': list(live(once, HELM)),
      'release.yaml': `---\n# Source: demo/templates/app.yaml\n${twice}`,
    });
    expect(await files.findings()).toEqual(['release.yaml:16 duplicate-env A', 'release.yaml:16 entry-missing A']);
  });
});
