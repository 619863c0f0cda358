import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Only there to end a test that hangs. One that runs the command many times can take a minute on a busy machine. */
const LONG_TIMEOUT_MS = 300_000;

const project = (name: string, { isLong = false, setup = [] as string[] } = {}) => ({
  extends: true as const,
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: ["test/support/global-setup.ts", ...setup],
    ...(isLong && { testTimeout: LONG_TIMEOUT_MS, hookTimeout: LONG_TIMEOUT_MS }),
  },
});

const ON_THE_BUILD = { isLong: true, setup: ["test/support/build-first.ts"] };

export default defineConfig({
  test: {
    projects: [
      project("unit"),
      project("integration"),
      project("e2e", ON_THE_BUILD),
      project("seeded", { isLong: true }),
      project("frameworks", ON_THE_BUILD),
      project("workflows", ON_THE_BUILD),
    ],
    // Most tests spend much of their time waiting for a process or a server, so more files than cores run at once.
    maxWorkers: availableParallelism() * 2,
    // Tests mock no module, so files can share a process and load the source once.
    isolate: false,
    // Many tests start real processes, which is slow on a small, busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    env: { WRANGLER_SEND_METRICS: "false", CLOUDFLARE_CF_FETCH_ENABLED: "false" },
  },
});
