import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { project } from './support/project';

const example = (path) => fileURLToPath(new URL(`../examples/${path}`, import.meta.url));

test.each([
  ['duplicate-port.yaml', ['22 duplicate-container-port']],
  ['duplicate-env.yaml', ['24 duplicate-env']],
  ['server-side-refusal.yaml', ['22 duplicate-container-port', '27 env-extends-itself']],
  ['tcp-and-udp.yaml', ['15 shared-merge-key']],
  ['renumbered-port', []],
  ['chart', ['4 duplicate-env']],
])('examples/%s shows what it says', async (path, expected) => {
  const { findings } = await project().check({ paths: [example(path)] });
  expect(findings.map(({ at, code }) => `${at.range.start.line + 1} ${code}`)).toEqual(expected);
});
