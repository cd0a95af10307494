import { expect, test } from 'vitest';
import { workingRollouts } from '../../server/src/predict/rollout';
import { MODES } from './modes';
import { changeOf, deployment, env } from './objects';

const ports = (text: string) =>
  deployment({
    ports: text.split(' ').map((port) => {
      const [number, protocol, name] = port.split('/');
      return { containerPort: Number(number), protocol, ...(name && { name }) };
    }),
  });

// Each row was run on a real API server; test/lab/predict-rollouts.test.ts runs random ones.
test.each([
  ['remove a duplicate', '80/TCP/a 80/TCP/b', '80/TCP/a', 'server-side-forced helm-server-side replace twice'],
  [
    'renumber a duplicate',
    '80/TCP/a 80/TCP/b',
    '80/TCP/a 81/TCP/b',
    'server-side-forced helm-server-side replace twice',
  ],
  [
    'change the protocol of one',
    '80/TCP/a 80/TCP/b',
    '80/TCP/a 80/UDP/b',
    'server-side-forced helm-server-side replace',
  ],
  ['only name the duplicates', '80/TCP 80/TCP', '80/TCP/a 80/TCP/b', 'replace'],
  ['add half of a pair', '80/TCP/a', '80/TCP/a 80/UDP/b', 'server-side-forced helm-server-side replace'],
  ['remove half of a pair', '80/TCP/a 80/UDP/b', '80/TCP/a', 'server-side-forced helm-server-side replace twice'],
  ['renumber half of a pair', '80/TCP/a 80/UDP/b', '80/TCP/a 81/UDP/b', 'helm-server-side replace twice'],
])('%s', (_fix, before, after, rollouts) => {
  const change = changeOf(ports(before), ports(after), { ...MODES.apply, tool: undefined });
  expect(workingRollouts(change).join(' ')).toBe(rollouts);
});

test('each tool is offered only its own server-side command', () => {
  const [before, after] = [deployment({ env: env('A=1 A=2') }), deployment({ env: env('A=2') })];
  expect(workingRollouts(changeOf(before, after, MODES.apply))).toEqual(['server-side-forced', 'replace', 'twice']);
  expect(workingRollouts(changeOf(before, after, MODES.helm3))).toEqual(['helm-server-side', 'replace', 'twice']);
});

test.each(['create-then-apply', 'apply-then-server-side'])(
  'the old file goes first to renumber a port under %s',
  (mode) => {
    expect(workingRollouts(changeOf(ports('80/TCP/a'), ports('81/TCP/a'), MODES[mode]))).toEqual([
      'replace',
      'old-file-first',
    ]);
  },
);
