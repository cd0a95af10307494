import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { chart, DUPLICATE, project, VALUES_WITH_MODE } from '../cli/run';

// Nearly all of its time goes to npm, which installs the build tools afresh.
test('real pre-commit installs the hook from the last commit, and it checks the chart of a values file', () => {
  const rev = execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' }).trim();
  const { folder, write } = project({
    '.pre-commit-config.yaml': JSON.stringify({ repos: [{ repo: resolve('.'), rev, hooks: [{ id: 'mergelint' }] }] }),
    '.mergelint.yaml': 'exclude: [old]',
    ...chart('chart'),
    'chart/values-prod.yaml': VALUES_WITH_MODE,
    'old/api.yaml': DUPLICATE,
  });
  const options = { cwd: folder, env: { ...process.env, PRE_COMMIT_HOME: project({}).folder }, encoding: 'utf8' };
  execFileSync('git', ['init', '--quiet'], options);
  const hook = () => spawnSync('pre-commit', ['run', '--files', 'chart/values-prod.yaml', 'old/api.yaml'], options);

  const { error, stdout, status } = hook();
  expect(error, 'pre-commit must be on PATH').toBeUndefined();
  expect(stdout).toContain('chart/values-prod.yaml:2:11: warning[duplicate-env]');
  expect(status).toBe(1);
  write('chart/values-prod.yaml', 'env: []\n');
  expect(hook().status).toBe(0);
}, 900_000);
