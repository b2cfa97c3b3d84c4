import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const needsServices = '**/*.full.test.ts';
/** For a file that mocks a module or weighs the heap, and so cannot share its process. */
const needsOwnProcess = '**/*.isolated.test.ts';
const shared = { testTimeout: 30_000, hookTimeout: 60_000 };
const quick = { ...shared, setupFiles: 'test/support/quick-set-up.ts' };

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts', 'test/support/memory-folder.ts'],
    // Many tests wait for a timer or a child process, so a worker for each core would leave the cores idle.
    maxWorkers: availableParallelism() + 2,
    projects: [
      {
        test: {
          ...quick,
          name: 'quick',
          include: ['{src,test,console}/**/*.test.ts'],
          exclude: [needsServices, needsOwnProcess],
          // Loading the source again for each file would take longer than most files' tests.
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
        },
      },
      { test: { ...quick, name: 'quick-isolated', include: [`{src,test}/${needsOwnProcess}`] } },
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
