import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKustomizeUrl } from '../../server/src/deployment/tools/kustomize/remote-url';
import { GIT_URLS } from './urls';

test.each(GIT_URLS)('%s is a folder of a repository', (written, url, value, path) => {
  expect(parseKustomizeUrl(written, true)).toEqual({
    source: { kind: 'git', url, reference: { kind: 'any', value } },
    path,
  });
});

test.each([
  'https://h.invalid/org/repo/v1/deploy/app.yaml',
  'https://h.invalid/org/repo/releases/download/v1/install',
  'https://h.invalid/api/v4/projects/1/repository/files/app.yml/raw?ref=main',
  'https://h.invalid/install/latest?namespace=queues',
  'https://h.invalid/install',
])('%s is a file', (url) => {
  expect(parseKustomizeUrl(url, true)).toEqual({ source: { kind: 'file', url } });
});

test('a patch or values file is never a repository', () => {
  const url = 'https://h.invalid/org/repo/patch';
  expect(parseKustomizeUrl(url, false)).toEqual({ source: { kind: 'file', url } });
  expect(parseKustomizeUrl('git@h.invalid:org/repo/patch.yaml', false)).toBeUndefined();
});

test.each(['file:///srv/repo//base', 'git://h.invalid/org/repo', 'h.invalid/org/repo/a?ref=v1', 'git::ext::a/b/c'])(
  '%s is not downloaded',
  (url) => expect(parseKustomizeUrl(url, true)).toBeUndefined(),
);

test('any folder and revision come back from a URL', () => {
  const steps = fc
    .array(fc.stringMatching(/^[a-z][a-z\d-]{0,6}$/), { minLength: 1, maxLength: 4 })
    .map((all) => all.join('/'));
  fc.assert(
    fc.property(steps, steps, fc.string({ minLength: 1 }), (repository, path, value) => {
      const url = `https://h.invalid/${repository}`;
      const parsed = parseKustomizeUrl(`${url}//${path}?ref=${encodeURIComponent(value)}`, true);
      expect(parsed).toEqual({ source: { kind: 'git', url, reference: { kind: 'any', value } }, path });
    }),
  );
});
