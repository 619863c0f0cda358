// Behind every npm script: finds a Node that is new enough, installs what is missing, then does the job.
import { launch } from "../bin/launcher.js";

await launch(async () => {
  const { installDependencies, prepareEnvironment, run } = await import("./toolchain.js");
  const node = (...args) => run(process.execPath, args);
  const tasks = {
    async start(args) {
      await node("scripts/build.js");
      await node("bin/tableread.js", "run", "--config", "examples/kayak-hire/tableread.yaml", ...args);
    },
    test: (args) => run("vitest", ["run", ...args]),
    async bundle(args) {
      await node("scripts/build.js", ...args);
      // A build into another folder leaves the checkout as it is.
      if (args.every((arg) => arg === "--check")) await node("scripts/schemas.js", ...args);
    },
    check: async () => (await import("./check.js")).check(),
    dev: async (args) => (await import("./dev.js")).dev(args),
    deploy: (args) => node("scripts/deploy.js", ...args),
    simulate: () => node("scripts/gate-simulation.ts"),
    chaos: (args) => node("scripts/chaos/main.ts", ...args),
    conformance: (args) => node("scripts/conformance/main.ts", ...args),
    bench: (args) => node("scripts/bench/main.ts", ...args),
  };
  const [name, ...args] = process.argv.slice(2);
  prepareEnvironment();
  await installDependencies();
  await tasks[name](args);
});
