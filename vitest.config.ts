import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: ["unit", "integration", "e2e"].map((name) => ({
      extends: true,
      test: { name, include: [`test/${name}/**/*.test.ts`] },
    })),
    globalSetup: "test/support/global-setup.ts",
    // Most tests spend much of their time waiting for a process or a server, so more files than cores run at once.
    maxWorkers: "200%",
    // Many tests start real processes, which is slow on a small, busy machine.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    env: { WRANGLER_SEND_METRICS: "false", CLOUDFLARE_CF_FETCH_ENABLED: "false" },
  },
});
