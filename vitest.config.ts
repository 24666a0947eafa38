import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    globalSetup: ['test/support/announce-skips.ts'],
    maxWorkers: '100%',
    // Only a guard against hangs. Speed belongs in bench/.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
