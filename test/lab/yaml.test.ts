import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACCEPTED, REFUSED, TOLERATED } from '../syntax/yaml-samples';

/** For each text, the `x` of the objects that kubectl reads from it, and whether it reports an error. */
function askKubectl(texts) {
  const folder = mkdtempSync(join(tmpdir(), 'mergelint-yaml-'));
  texts.forEach((text, index) => writeFileSync(join(folder, `n${index}.yaml`), text.replaceAll('NAME', `n${index}`)));
  const args = ['create', '--dry-run=client', '--validate=false', '-o', 'json', '-f', folder];
  const { stdout, stderr } = spawnSync('kubectl', args, { encoding: 'utf8' });
  rmSync(folder, { recursive: true });
  const objects = JSON.parse(`[${stdout.replace(/^\}\n\{/gm, '},{')}]`);
  return texts.map((text, index) => ({
    text,
    values: objects.filter(({ metadata }) => metadata.name === `n${index}`).map(({ x }) => x),
    isRefused: stderr.includes(`n${index}.yaml`),
  }));
}

test('kubectl reads the accepted samples as recorded', () => {
  const recorded = ACCEPTED.map(([text, values]) => ({ text, values, isRefused: false }));
  expect(askKubectl(ACCEPTED.map(([text]) => text))).toEqual(recorded);
});

test('kubectl refuses the other samples', () => {
  const answers = askKubectl([...REFUSED.map(([text]) => text), ...TOLERATED]);
  expect(answers.filter(({ isRefused }) => !isRefused)).toEqual([]);
});
