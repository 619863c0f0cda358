import { spawnSync } from "node:child_process";
import { describe, expect, onTestFinished, test } from "vitest";
import { portOwner } from "../../../../client/agents/port-owner.ts";
import { spawnAgent } from "../../../../client/agents/process.ts";
import { processTableOf } from "../../../../client/agents/process-tables.ts";
import { cleanEnv } from "../../../support/cli.ts";
import { IS_WINDOWS } from "../../../support/platform.ts";
import { makeProject } from "../../../support/project.ts";
import { freePort, listen } from "../../../support/server.ts";

// Linux has `ps` and `lsof` too, so it can try what macOS does.
test.for([...new Set([process.platform, "darwin"] as const)])(
  "in the way of %s, it tells the command's port from another process's and from a free one",
  async (platform, { skip }) => {
    skip(platform !== process.platform && (IS_WINDOWS || !!spawnSync("lsof", ["-v"]).error), "there is no lsof");
    const other = await listen(() => {});
    onTestFinished(other.close);
    const script = `const server = require("node:net").createServer().listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`;
    const command = spawnAgent("node agent.cjs && echo done", makeProject({ "agent.cjs": script }), cleanEnv());
    onTestFinished(command.stop);
    await expect.poll(command.output).toMatch(/^\d+\n/);
    const ownerOf = (port) => portOwner(Number(port), command.pid, processTableOf(platform));
    expect(await ownerOf(command.output())).toBe("command");
    expect(await ownerOf(new URL(other.url).port)).toBe("other");
    expect(await ownerOf(await freePort())).toBe("unknown");
  },
);

describe("from the output of a German Windows", () => {
  const CONNECTIONS = [
    "",
    "Aktive Verbindungen",
    "",
    "  Proto  Lokale Adresse         Remoteadresse          Status           PID",
    "  TCP    0.0.0.0:18000          0.0.0.0:0              ABHÖREN          700",
    "  TCP    127.0.0.1:4111         127.0.0.1:50112        WARTEND          0",
    "  TCP    127.0.0.1:50113        127.0.0.1:8000         HERGESTELLT      700",
    "  TCP    [::]:8000              [::]:0                 ABHÖREN          312",
    "  UDP    0.0.0.0:4111           *:*                                     700",
  ].join("\r\n");
  const PROCESSES = "0 0\r\n4 0\r\n312 208\r\n208 104\r\n104 96\r\n700 96\r\n";
  const table = (processes) =>
    processTableOf("win32", async (program) => (program.endsWith("netstat.exe") ? CONNECTIONS : processes));

  test.each([
    [8000, "command"],
    [18000, "other"],
    [4111, "unknown"],
  ])("port %i is %s", async (port, owner) => {
    expect(await portOwner(port, 104, table(PROCESSES))).toBe(owner);
  });

  test("nothing is known where PowerShell may not run", async () => {
    expect(await portOwner(8000, 104, table(""))).toBe("unknown");
  });
});
