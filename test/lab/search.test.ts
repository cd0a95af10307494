import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { asValuesFile } from '../../server/src/helm/search/assignments';
import { FOUND } from '../search/charts';
import { hasRepeat, isShownByHelm } from '../search/helm';
import { project } from '../support/project';

test.each(Object.entries(FOUND))('Helm 3 and 4 show the repeat behind %s', async (_, [files]) => {
  const { check, root, write } = project(files);
  const [finding] = (await check()).findings;
  expect(isShownByHelm('helm3', root, finding)).toBe(true);

  // The arguments go through a shell, as they would if pasted from the message.
  const pasted = /`(--set .*?)`/.exec(finding.message)[1];
  const printed = (command: string) => execFileSync('sh', ['-c', command], { cwd: root, encoding: 'utf8' });
  expect(hasRepeat(printed(`helm template . ${pasted}`), finding)).toBe(true);

  write({ 'saved.yaml': asValuesFile(finding.enablingSet) });
  expect(hasRepeat(printed('helm template . -f saved.yaml'), finding)).toBe(true);
});
