import { defineConfig } from 'vitest/config';

const needsServices = '**/*.full.test.ts';
const shared = { testTimeout: 30_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    // Most of a test's time goes to waiting for a child process, so no core need be left free.
    maxWorkers: '100%',
    projects: [
      { test: { ...shared, name: 'quick', include: ['{src,test,console}/**/*.test.ts'], exclude: [needsServices] } },
      {
        test: {
          ...shared,
          name: 'full',
          include: [`{src,test}/${needsServices}`],
          globalSetup: 'test/support/build-console.ts',
        },
      },
    ],
  },
});
