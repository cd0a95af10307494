import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { join } from 'pathe';
import { describe, expect, test } from 'vitest';
import { CHART, container, env, service } from '../support/manifests';
import { project } from '../support/project';

const since = { since: 'HEAD' };
const duplicate = container(env('A=1', 'B=2', 'A=3'));
const fixed = container(env('B=2', 'A=3'));

function changed(before, after) {
  const files = project(before);
  files.commit();
  files.write(after);
  return files;
}

describe('a change since a revision', () => {
  test('names the entry at risk and the command that gets it right', async () => {
    const files = changed(duplicate, fixed);
    const [finding] = (await files.check(since)).findings;
    expect([files.place(finding.at), finding.severity, finding.message]).toEqual([
      'app.yaml:14',
      'warning',
      '`kubectl apply` or Helm 3 will delete `A` from container `app`, though this file keeps it. ' +
        'Deploy it once with `kubectl apply --server-side --force-conflicts -f app.yaml`.',
    ]);
    expect(await files.findings()).toEqual([]);
    const serverSide = { ...since, method: 'server-side' };
    expect(await files.findings({ ...serverSide, deployedWith: 'server-side' })).toEqual([]);
    // Server-side apply cannot have put the duplicate there, so the first one meets a conflict.
    const [conflict] = (await files.check(serverSide)).findings;
    expect(conflict).toMatchObject({ severity: 'warning', message: expect.stringContaining('holds only if') });
    expect([conflict.code, conflict.rollout.command]).toEqual([
      'deploy-rejected',
      'kubectl apply --server-side --force-conflicts -f app.yaml',
    ]);
  });

  test('an ordinary edit is silent, unless the object was made by kubectl create', async () => {
    const port = (number) => container(`ports: [{ name: web, containerPort: ${number} }]`);
    const files = changed(port(80), port(81));
    expect(await files.findings(since)).toEqual([]);
    files.write({ '.mergelint.yaml': 'deployedWith: create' });
    const [finding] = (await files.check(since)).findings;
    expect(finding).toMatchObject({ code: 'deploy-rejected', key: 'web' });
    expect(finding.rollout.command).toBe('kubectl replace --save-config -f app.yaml');
  });

  test('an edit to a Job is silent, unless it is the fix of a duplicate', async () => {
    const job = (...pairs) =>
      container(env(...pairs))
        .replace('apps/v1', 'batch/v1')
        .replace('Deployment', 'Job');
    expect(await changed(job('A=1'), job('A=2')).findings(since)).toEqual([]);
    const [finding] = (await changed(job('A=1', 'A=2'), job('A=2')).check(since)).findings;
    expect([finding.code, finding.rollout.command]).toEqual(['deploy-rejected', 'kubectl delete job/demo']);
  });

  test('a new order is a warning only where it changes what a variable reads', async () => {
    const severities = async (last) => {
      const files = changed(container(env('A=1', 'B=2', last)), container(env('A=1', 'B=3', last)));
      return (await files.check(since)).findings
        .filter(({ code }) => code === 'deploy-diverges')
        .map(({ severity }) => severity);
    };
    expect([await severities('A=4'), await severities('A=$(B)')]).toEqual([['info'], ['warning']]);
  });

  test('follows an object to another file, staged or not, and says where it may be a copy', async () => {
    const files = changed({ 'old/app.yaml': duplicate }, { 'new/all.yaml': fixed });
    expect(await files.findings({ ...since, paths: ['new'] })).toEqual(['new/all.yaml:3 not-checked']);
    fs.rmSync(join(files.root, 'old'), { recursive: true });
    expect(await files.findings(since)).toEqual(['new/all.yaml:14 deploy-diverges A']);
    files.commit();
    expect(await files.findings({ since: 'HEAD~1' })).toEqual(['new/all.yaml:14 deploy-diverges A']);
  });

  test('follows a chart that has moved, to the line of its values', async () => {
    const chart = (folder, ports) =>
      `${CHART}-- templates/app.yaml --\n${container('ports: {{ toJson .Values.ports }}')}-- values-prod.yaml --\nports:\n${ports}`.replace(
        /^-- /gm,
        `-- ${folder}/`,
      );
    const kept = '  - containerPort: 80\n    name: b\n';
    const files = changed(chart('old', `  - { containerPort: 80, name: a }\n${kept}`), chart('new', kept));
    fs.rmSync(join(files.root, 'old'), { recursive: true });
    const [finding] = (await files.check(since)).findings;
    expect(files.place(finding.at)).toBe('new/values-prod.yaml:2');
    expect(finding.rollout.command).toBe('helm upgrade RELEASE ./new -f new/values-prod.yaml --server-side=true');
  });

  test('points at the switch that adds the half of a pair', async () => {
    const ports =
      'ports:\n  - { name: a, port: 443, protocol: TCP }\n  {{- if .Values.quic }}\n  - { name: b, port: 443, protocol: UDP }\n  {{- end }}';
    const files = changed(`${CHART}-- templates/app.yaml --\n${service(ports)}-- values.yaml --\nquic: false\n`, {
      'values.yaml': 'quic: true',
    });
    const finding = (await files.check(since)).findings.find(({ code }) => code === 'deploy-diverges');
    expect([finding.at, ...finding.related.map(({ at }) => at)].map(files.place)).toEqual([
      'templates/app.yaml:8',
      'templates/app.yaml:6',
      'values.yaml:1',
    ]);
  });

  test("keeps a user's file name as text in the command", async () => {
    const name = "-it's $(here).yaml";
    const [finding] = (await changed({ [name]: duplicate }, { [name]: fixed }).check(since)).findings;
    expect(finding.rollout.command).toBe(`kubectl apply --server-side --force-conflicts -f './-it'\\''s $(here).yaml'`);
  });

  test('needs a revision that is here', async () => {
    const files = project(duplicate);
    await expect(files.check(since)).rejects.toThrow('--since needs a git repository');
    files.commit();
    await expect(files.check({ since: '--output=x' })).rejects.toThrow('`--output=x` is not a commit, branch or tag');
    files.write(fixed);
    files.commit();
    files.git('clone', '--quiet', '--depth=1', pathToFileURL(files.root).href, 'shallow');
    await expect(files.check({ paths: ['shallow'], since: 'HEAD~1' })).rejects.toThrow('not in this shallow clone');
  });
});

describe('the grade of a fix', () => {
  const grades = async (files, selection) => (await files.fixes(selection)).map(({ isSafe }) => isSafe);

  test('is unsafe unless the method is server-side or replace', async () => {
    const files = project(duplicate);
    expect(await grades(files, {})).toEqual([false, false, false]);
    expect(await grades(files, { method: 'client-side' })).toEqual([false, false, false]);
    expect(await grades(files, { method: 'replace' })).toEqual([true, true, true]);
    expect((await files.fix('safe')).changes).toEqual([]);
    await files.fix('safe', { method: 'server-side' });
    expect(files.read()).toBe(fixed);
  });

  test('is safe where the duplicate was never committed', async () => {
    const files = changed(container(env('A=1', 'B=2')), duplicate);
    await files.fix('safe', since);
    expect(files.read()).toBe(fixed);
  });

  test('stays unsafe where it was, even if no fresh install would have taken it', async () => {
    const mounts = container('volumeMounts: [{ name: a, mountPath: /a }, { name: a, mountPath: /a }]');
    for (const text of [duplicate, mounts]) expect((await changed(text, {}).fix('safe', since)).changes).toEqual([]);
  });

  test('an unsafe one names a replace while the object has another duplicate', async () => {
    const [fix] = await project(container(env('A=1', 'A=2', 'B=1', 'B=2'))).fixes();
    expect(fix.rollout.command).toBe('kubectl replace --save-config -f app.yaml');
  });
});
