import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

const globalSetup = 'test/support/global-setup.ts'

export default defineConfig({
  test: {
    // The release tests take minutes, and have a command of their own.
    exclude: ['**/node_modules/**', ...(process.env.TUTTI_RELEASE_TESTS ? [] : ['test/release/**'])],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait for other processes part of the time, so one more worker than cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // The code in core/ is pure, so its test files can share a process and load their imports once.
      { extends: true, test: { name: 'core', include: ['core/**/*.test.ts'], isolate: false } },
      {
        extends: true,
        test: { name: 'parts', include: ['{app,bin,cli,scripts,server}/**/*.test.{ts,tsx}'], globalSetup },
      },
      { extends: true, test: { name: 'suites', include: ['test/**/*.test.ts'], globalSetup } },
    ],
  },
})
