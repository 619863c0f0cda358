import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inBrowser, openPage } from "../../support/browser.ts";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { git } from "../../support/git.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

const OFFLINE = { npm_config_offline: "true", npm_config_update_notifier: "false", npm_config_audit: "false" };
const README = readFileSync(join(REPOSITORY, "README.md"), "utf8");

/** A bakery's agent, which breaks when it reads a field that the shop does not have. */
const agent = (port: number, field: string) => `
import { createServer } from "node:http";
const shop = { name: "Crumb & Co" };
createServer((request, response) => {
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ reply: "I take cake orders for " + shop.${field} + "." }));
}).listen(${port}, "127.0.0.1");
`;

/** Packs and installs the CLI, and gives the folder of its command. */
async function install(): Promise<string> {
  const [cwd, prefix] = [makeProject(), makeProject()];
  cpSync(builtPackage(), cwd, { recursive: true });
  const npm = async (...args: string[]) => {
    const { code, stdout, stderr } = await spawnProgram("npm", args, { cwd, env: OFFLINE }).finished;
    expect(code, stderr).toBe(0);
    return stdout.trim();
  };
  await npm("install", "--global", "--prefix", prefix, join(cwd, await npm("pack", "--silent")));
  return join(prefix, "bin");
}

inBrowser("a new user with only the README", () => {
  test("sets up, breaks the agent, reads the failure, keeps it as a scenario and fixes it", async () => {
    const [bin, port, cwd] = [await install(), await freePort(), makeProject()];
    const section = README.slice(README.indexOf("## Test your own agent"));
    const start = (name: string) => {
      const [line] = section.match(new RegExp(`^tableread ${name}\\b.*`, "m"));
      return spawnProgram("sh", ["-c", `exec ${bin}/${line.replace(":3000", `:${port}`)}`], { cwd });
    };
    const type = async (name: string, exitCode: number) => {
      const { code, stdout, stderr } = await start(name).finished;
      expect(code, stdout + stderr).toBe(exitCode);
      return stdout;
    };
    git(cwd, "init");
    writeFiles(cwd, { "agent.mjs": agent(port, "name") });
    await type("init", 0);
    expect(await type("run", 0)).toMatch(/1 passed.*3 skipped/);

    writeFiles(cwd, { "agent.mjs": agent(port, "title") });
    expect(await type("run", 1)).toContain("FAIL says_what_it_can_do");

    const view = start("view");
    onTestFinished(() => void view.child.kill());
    const [url] = await vi.waitUntil(() => view.output.stdout.match(/http:\S+(?=\s)/), 30_000);
    const page = await openPage(url);
    await page.getByRole("link", { name: "says_what_it_can_do" }).first().click();
    const turn = await page.locator("[data-turn='1']:visible").innerText();
    expect(turn).toContain("I take cake orders for undefined.");
    expect(turn).toContain("transcript_excludes");
    view.child.kill("SIGINT");
    await view.finished;

    await type("import", 0);
    expect(readdirSync(join(cwd, "scenarios"))).toHaveLength(5);
    expect(await type("run", 1)).toMatch(/2 failed.*3 skipped/);

    writeFiles(cwd, { "agent.mjs": agent(port, "name") });
    expect(await type("run", 0)).toMatch(/2 passed.*3 skipped/);
    expect(await type("chat", 0)).toContain("agent  I take cake orders for Crumb & Co.");
  });
});
