import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnCli } from "../../support/cli.ts";
import { moduleConfig, scenariosOf } from "../../support/own-code.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject } from "../../support/project.ts";

/** An orphan that has ended stays in the process table where nothing reaps it, as in a container. */
function isRunning(pid) {
  if (!IS_WINDOWS)
    return /^[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).stdout.trim());
  return spawnSync("tasklist", ["/fi", `pid eq ${pid}`], { encoding: "utf8" }).stdout.includes(`${pid}`);
}

test.each(IS_WINDOWS ? ["SIGKILL"] : ["SIGINT", "SIGKILL"])(
  "code in an endless loop does not outlive a %s",
  async (signal) => {
    const cwd = makeProject({
      "tableread.yaml": moduleConfig(),
      "agent.ts": `import { renameSync, writeFileSync } from "node:fs";
export default () => { writeFileSync("draft", String(process.pid)); renameSync("draft", "pid"); for (;;); };`,
      "scenarios/a.yaml": scenariosOf({ loops: { assertions: "none" } }),
    });
    const { child, finished } = spawnCli(["run"], { cwd });
    await expect.poll(() => existsSync(join(cwd, "pid"))).toBe(true);
    const pid = Number(readFileSync(join(cwd, "pid"), "utf8"));
    expect([isRunning(pid), pid === child.pid]).toEqual([true, false]);
    child.kill(signal);
    expect((await finished).code).not.toBe(0);
    await expect.poll(() => isRunning(pid)).toBe(false);
  },
);
