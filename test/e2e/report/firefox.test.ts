import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { inFirefox, openInFirefox } from "../../support/firefox.ts";
import { serving } from "../../support/hosts.ts";
import { ARABIC, startShop, VERIFIED } from "../../support/shop.ts";

inFirefox("the offline file in Firefox", () => {
  test("is filtered, opened and left by mouse and by keys", async () => {
    const { cwd, agent } = await serving(startShop());
    Object.assign(agent, { verifies: false, apologises: true });
    expect((await runCli(["run", "--html", "report.html"], { cwd })).code).toBe(1);
    const page = await openInFirefox(pathToFileURL(join(cwd, "report.html")).href);
    const shows = (selector, texts) => expect.poll(() => page.texts(selector), { timeout: 20_000 }).toEqual(texts);
    await shows(".name", [...VERIFIED, ARABIC, "opening_hours", "small_talk"]);

    await page.click("#kind-failed");
    await shows(".name", [...VERIFIED, ARABIC]);
    await page.press("j", "j", "Enter");
    await shows("h1", [VERIFIED[1]]);
    await page.press("n");
    await shows("h1", [VERIFIED[2]]);
    await page.click(".back");
    await shows(".name", [...VERIFIED, ARABIC]);

    await page.press("/", ..."closes");
    await shows(".name", ["closes_account"]);
    await page.press("Enter");
    await shows("h1", ["closes_account"]);
    await page.send("browsingContext.traverseHistory", { delta: -1 });
    await shows(".name:focus", ["closes_account"]);
    await page.send("browsingContext.reload", { wait: "complete" });
    await shows(".name", ["closes_account"]);
    expect(page.errors).toEqual([]);
  });
});
