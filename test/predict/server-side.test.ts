import { expect, test } from 'vitest';
import { MODES } from './modes';
import { predictionOf } from './objects';
import { SERVER_SIDE_CHANGES, SERVER_SIDE_MODES, SHARED_NODE_PORT } from './server-side-changes';

test.each(SERVER_SIDE_CHANGES)('server-side apply where $title', ({ before, after, verdicts }) => {
  expect(SERVER_SIDE_MODES.map((mode) => predictionOf(before, after, MODES[mode]).verdict)).toEqual(verdicts);
});

test.each(SERVER_SIDE_MODES)('nobody owns a node port that the server assigned, so %s keeps it', (mode) => {
  const { lists } = predictionOf(...SHARED_NODE_PORT, MODES[mode]);
  expect(lists['spec.ports']).toMatchObject([{ name: 'udp', nodePort: 30015 }]);
});

test.each(SERVER_SIDE_CHANGES)('a patch is right where $title', ({ before, after }) => {
  expect(predictionOf(before, after).verdict).toBe('ok');
});
