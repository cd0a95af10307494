import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { GIT_URLS } from '../kustomize/urls';
import { ELSEWHERE, HERE, REPEATED, repository, SINGLE } from '../support/declarations';
import { makeFolder } from '../support/folder';
import { container, env } from '../support/manifests';

const revision = (value, url = ELSEWHERE) => ({ kind: 'git', url, reference: { kind: 'any', value } });
const base = (text) => ({ 'base/app.yaml': text, 'base/kustomization.yaml': 'resources: [app.yaml]' });
const ENV = '/spec/template/spec/containers/0/env';
const APPENDS_A = `patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: ${ENV}/-, value: { name: A, value: "3" } }
`;
const overlay = (url, rest = '') => ({ 'prod/kustomization.yaml': `resources: ['${url}']\n${rest}` });
const messages = async (files) => (await files.check()).findings.map(({ message }) => message);

// kustomize asks a server before it runs git for an HTTP URL.
test.each(GIT_URLS.filter(([written]) => !written.startsWith('http')))(
  'kustomize clones %s alike',
  (written, url, value) => {
    const folder = makeFolder({
      'kustomization.yaml': `resources: ['${written}']`,
      'bin/git': '#!/bin/sh\nif [ "$1" = fetch ]; then echo "$@" > "${0%/*}/log"; fi\n',
    });
    fs.chmodSync(`${folder}/bin/git`, 0o755);
    spawnSync('kustomize', ['build', folder], { env: { ...process.env, PATH: `${folder}/bin:${process.env.PATH}` } });
    expect(fs.readFileSync(`${folder}/bin/log`, 'utf8').trim().split(' ').slice(-2)).toEqual([url, value || 'HEAD']);
  },
);

describe('a remote base', () => {
  const URL = `${ELSEWHERE}//base?ref=v1`;

  test('says to fetch it, without its login, until it is downloaded', async () => {
    const files = repository(overlay(URL.replace('://', '://me:hunter2@'), APPENDS_A));
    expect(await messages(files)).toEqual([expect.stringMatching(/^(?!.*hunter2).*Run `mergelint fetch`/)]);
    files.fetched(revision('v1'), base(SINGLE));
    expect(await files.findings()).toEqual(['prod/kustomization.yaml:5 duplicate-env A']);
  });

  test('has what it names met in turn, and its own repeat is shown at the URL', async () => {
    const files = repository(overlay(URL));
    const url = 'https://files.example.invalid/app.yaml';
    files.fetched(revision('v1'), { 'base/kustomization.yaml': `resources: [${url}]` });
    expect(await files.findings()).toEqual(['prod/kustomization.yaml:1 not-checked']);
    expect(await messages(files)).toEqual([expect.stringContaining(url)]);
    files.fetched({ kind: 'file', url }, { 'app.yaml': REPEATED }, { file: 'app.yaml' });
    expect(await files.findings()).toEqual(['prod/kustomization.yaml:1 duplicate-env A']);
    expect((await files.fix('unsafe')).changes).toEqual([]);
  });

  test('may be a component', async () => {
    const files = repository({ ...base(SINGLE), ...overlay('../base', `components: ['${ELSEWHERE}//extra?ref=v1']`) });
    files.fetched(revision('v1'), { 'extra/kustomization.yaml': `kind: Component\n${APPENDS_A}` });
    expect((await files.check()).deployments).toMatchObject([{ state: 'checked' }]);
    expect(await files.findings()).toEqual(['base/app.yaml:13 duplicate-env A']);
  });

  test('never leads out of its repository', async () => {
    const files = repository({ ...overlay(URL), 'own.txt': REPEATED });
    files.fetched(revision('v1'), { 'base/kustomization.yaml': `resources: [${files.root}/own.txt, ../../a.yaml]` });
    expect(await files.findings()).not.toContainEqual(expect.stringContaining('duplicate'));
    expect(await messages(files)).toContainEqual(expect.stringContaining('leaves'));
    files.write(overlay(`${ELSEWHERE}//..?ref=v1`));
    expect(await messages(files)).toEqual([expect.stringContaining('has no folder `..`')]);
  });

  test('is compared with the revision that was pinned before', async () => {
    const files = repository(overlay(URL), overlay(URL.replace('v1', 'v2')));
    files.fetched(revision('v1'), base(REPEATED));
    files.fetched(revision('v2'), base(SINGLE));
    expect(await files.findings({ since: 'HEAD' })).toEqual(['prod/kustomization.yaml:1 deploy-diverges A']);
  });
});

describe('a URL of this repository', () => {
  const twins = base(container(env('A=1', 'A=1', 'B=2')));
  const BY_INDEX = `patches: [{ target: { kind: Deployment }, patch: '[{ op: replace, path: ${ENV}/1/value, value: "9" }]' }]`;

  test.each(['', '?ref=main'])('is the working tree at "%s"', async (query) => {
    const files = repository({ ...base(SINGLE), ...overlay(`${HERE}//base${query}`, APPENDS_A) });
    expect(await files.findings({ paths: ['base/app.yaml'] })).toContain('prod/kustomization.yaml:5 duplicate-env A');
  });

  test('is downloaded at a tag', async () => {
    const files = repository({ ...base(SINGLE), ...overlay(`${HERE}//base?ref=v1.0.0`, APPENDS_A) });
    expect(await messages(files)).toEqual([expect.stringContaining('Run `mergelint fetch`')]);
  });

  test('makes its overlay a reader when a fix is checked', async () => {
    const fixed = async (rest) =>
      (await repository({ ...twins, ...overlay(`${HERE}//base`, rest) }).fix('unsafe')).applied;
    expect(await fixed('')).toHaveLength(1);
    expect(await fixed(BY_INDEX)).toEqual([]);
  });
});
