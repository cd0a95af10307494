import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const cache = mkdtempSync(join(tmpdir(), 'mergelint-tests-cache-'));
process.on('exit', () => rmSync(cache, { recursive: true, force: true }));

// test/lab needs real Kubernetes programs, so it is a project of its own: see docs/development.md.
export default defineConfig({
  test: {
    setupFiles: ['test/support/seed.ts'],
    // What the developer has downloaded or checked must not reach a test.
    env: { MERGELINT_CACHE: cache },
    testTimeout: 60_000,
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/lab/**'], isolate: false },
      },
      {
        extends: true,
        test: {
          name: 'lab',
          include: ['test/lab/**/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 300_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
