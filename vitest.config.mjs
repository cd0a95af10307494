import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// test/lab needs real Kubernetes programs, so it is a project of its own: see docs/development.md.
export default defineConfig({
  test: {
    setupFiles: ['test/support/seed.ts'],
    // What the developer has downloaded must not reach a test.
    env: { MERGELINT_CACHE: join(tmpdir(), 'mergelint-tests-empty-cache') },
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
