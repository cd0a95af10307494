/** As written, then the repository, revision and folder. test/lab/kustomize-remote.test.ts holds some to kustomize. */
export const GIT_URLS = [
  ['https://h.invalid/group/team/repo//a/b?ref=v1', 'https://h.invalid/group/team/repo', 'v1', 'a/b'],
  ['https://h.invalid/group/team/repo.git/a/b?version=v2', 'https://h.invalid/group/team/repo.git', 'v2', 'a/b'],
  ['https://h.invalid/org/repo/a?ref=x/y&timeout=90s', 'https://h.invalid/org/repo', 'x/y', 'a'],
  ['https://h.invalid/org/repo//a.git/b', 'https://h.invalid/org/repo', '', 'a.git/b'],
  ['https://h.invalid/org/project/_git/repo//a', 'https://h.invalid/org/project/_git/repo', '', 'a'],
  ['https://h.invalid/repo.git', 'https://h.invalid/repo.git', '', ''],
  ['git::https://h.invalid/org/repo.git//a', 'https://h.invalid/org/repo.git', '', 'a'],
  ['github.com/org/repo/a?ref=v1&version=v2', 'https://github.com/org/repo', 'v1', 'a'],
  ['github.com:org/repo', 'https://github.com/org/repo', '', ''],
  ['ssh://git@github.com/org/repo//a', 'git@github.com:org/repo', '', 'a'],
  ['ssh://git@h.invalid:22/org/repo//a', 'ssh://git@h.invalid:22/org/repo', '', 'a'],
  ['git@h.invalid:org/repo.git/a', 'git@h.invalid:org/repo.git', '', 'a'],
  ['git::git@h.invalid:org/repo/a', 'git@h.invalid:org/repo', '', 'a'],
];
