import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const project = (name: string, setup: string[] = []) => ({
  extends: true as const,
  test: { name, include: [`test/${name}/**/*.test.ts`], globalSetup: ["test/support/global-setup.ts", ...setup] },
});

export default defineConfig({
  test: {
    projects: [
      project("unit"),
      project("integration"),
      project("e2e", ["test/support/build-first.ts"]),
      project("seeded"),
      project("frameworks", ["test/support/build-first.ts"]),
      project("workflows", ["test/support/build-first.ts"]),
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
