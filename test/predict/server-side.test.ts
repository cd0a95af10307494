import { expect, test } from 'vitest';
import { MODES } from './modes';
import { predictionOf } from './objects';
import { SERVER_SIDE_CHANGES, SERVER_SIDE_MODES } from './server-side-changes';

test.each(SERVER_SIDE_CHANGES)('server-side apply where $title', ({ before, after, verdicts }) => {
  expect(SERVER_SIDE_MODES.map((mode) => predictionOf(before, after, MODES[mode]).verdict)).toEqual(verdicts);
});

test.each(SERVER_SIDE_CHANGES)('a patch is right where $title', ({ before, after }) => {
  expect(predictionOf(before, after).verdict).toBe('ok');
});
