import fc from 'fast-check';
import { test } from 'vitest';
import { runs } from '../support/seed';
import { editorEqualsCommand, runningEqualsFresh } from './editor';

// test/lab/properties.test.ts has the same with kustomize.
const NO_KUSTOMIZE = { runOnCopy: async () => undefined };

test("the editor's findings equal the command's", () => fc.assert(editorEqualsCommand(NO_KUSTOMIZE), runs(25)));

test('after any edits, deletions and checkouts a running server equals a fresh one', () =>
  fc.assert(runningEqualsFresh(NO_KUSTOMIZE), runs(15)));
