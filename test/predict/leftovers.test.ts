import { expect, test } from 'vitest';
import { container } from '../support/manifests';
import { project } from '../support/project';
import { LEFTOVER_MODES, LEFTOVERS } from './leftovers';
import { MODES } from './modes';
import { predictionOf } from './objects';

test.each(LEFTOVERS)('$name', ({ before, after, verdicts }) => {
  expect(LEFTOVER_MODES.map((mode) => predictionOf(before, after, MODES[mode]).verdict)).toEqual(verdicts);
});

test('the finding is on the new field, and names the one that stays', async () => {
  const { commit, write, check, place } = project(container(''));
  commit();
  write(`${container('').trimEnd()}\n  strategy:\n    type: Recreate\n`);
  const [{ at, message, rollout }] = (await check({ since: 'HEAD', method: 'server-side' })).findings;
  expect([place(at), rollout.command]).toEqual(['app.yaml:13', 'kubectl apply -f app.yaml']);
  expect(message).toContain('the rollingUpdate of the deployed object stays');
});
