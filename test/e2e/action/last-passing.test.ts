import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { startActionsCache } from "../../fakes/actions-cache.ts";
import { startGitHub } from "../../fakes/github.ts";
import { branchEvent, runAction } from "../../support/action.ts";
import { commit } from "../../support/git.ts";
import { serving } from "../../support/hosts.ts";
import { kayakDesk } from "../../support/kayak-desk.ts";
import { makeProject } from "../../support/project.ts";

test("a main that stays broken is compared with its last passing conversation, which only the cache holds", async () => {
  const [desk, github, cache] = [await kayakDesk(), await serving(startGitHub()), await serving(startActionsCache())];
  const event = branchEvent("push", { sha: commit(desk.cwd) });
  const push = () => {
    const workspace = makeProject();
    cpSync(desk.cwd, workspace, { recursive: true });
    return runAction({ github, workspace, event, env: cache.envFor(event) });
  };
  const green = await push();
  desk.isBroken = true;
  for (const { summary } of [await push(), await push(), await push()]) {
    expect(summary).toMatch(new RegExp(`last passing conversation, on main .*${green.outputs["run-id"].slice(0, 8)}`));
    expect(summary).toContain("reserve: count is 20, not 2");
  }
});
