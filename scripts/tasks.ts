import { installDependencies, prepareEnvironment, run } from "./toolchain.ts";

const node = (...args: string[]) => run(process.execPath, args);

/** What each npm script does with its arguments. Nothing here may import a dependency before it is installed. */
const TASKS: Record<string, (args: string[]) => Promise<void>> = {
  async start(args) {
    await node("scripts/build.ts");
    await node("bin/tableread.js", "run", "--config", "examples/kayak-hire/tableread.yaml", ...args);
  },
  test: (args) => run("vitest", ["run", ...args]),
  async bundle(args) {
    await node("scripts/build.ts", ...args);
    // A build into another folder leaves the checkout as it is.
    if (args.some((arg) => arg !== "--check")) return;
    await node("scripts/schemas.ts", ...args);
    await node("scripts/docs/main.ts", ...args);
  },
  check: async () => (await import("./check.ts")).check(),
  dev: async (args) => (await import("./dev.ts")).dev(args),
  deploy: (args) => node("scripts/deploy.ts", ...args),
  simulate: (args) => node("scripts/gate-simulation.ts", ...args),
  chaos: (args) => node("scripts/chaos/main.ts", ...args),
  conformance: (args) => node("scripts/conformance/main.ts", ...args),
  bench: (args) => node("scripts/bench/main.ts", ...args),
};

/** Installs what is missing, then runs the named task. */
export async function runTask([name = "", ...args]: string[]): Promise<void> {
  const task = TASKS[name];
  if (!task) throw new Error(`There is no task "${name}".`);
  prepareEnvironment();
  await installDependencies();
  await task(args);
}
