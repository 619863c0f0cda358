import { expect, onTestFinished, test, vi } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { resumeRun } from "../../../client/runs/rerun.ts";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { spawnCli } from "../../support/cli.ts";
import { play, serving } from "../../support/hosts.ts";
import { startShop, VERIFIED } from "../../support/shop.ts";

const PATIENCE = { timeout: 60_000 };

/** A broken agent that answers `count` messages, and then waits until `allow` is given a larger number. */
async function heldShop(count: number) {
  const shop = await serving(startShop());
  await play(shop.cwd, { branch: "main" });
  const gate = { allowed: count, asked: 0 };
  shop.agent.verifies = false;
  shop.agent.before = async () => {
    const number = ++gate.asked;
    await vi.waitUntil(() => number <= gate.allowed, { timeout: 170_000, interval: 20 });
  };
  const allow = (more: number) => Object.assign(gate, { allowed: more });
  onTestFinished(() => void allow(Number.POSITIVE_INFINITY));
  return { ...shop, allow, isHeld: () => vi.waitUntil(() => gate.asked > gate.allowed, PATIENCE) };
}
const ON_A_BRANCH = { branch: "faster", base: "main", parallelism: 1 };
const badges = (page) => page.locator(".badge").allTextContents();
const heading = (page, name) => page.getByRole("heading", { name, level: 1 }).waitFor(PATIENCE);

/** Checks that the latest run's served page and its offline file differ only in their links, and returns the run. */
async function expectSameOffline({ cwd }, pages) {
  const result = await loadRun({ cwd, env: {} });
  const markup = (html) => /<div id="run".*?<\/table>/s.exec(html)[0].replace(/ href="[^"]*"/g, "");
  expect(markup(await (await fetch(pages.run)).text())).toBe(markup(renderOfflineReport(result)));
  return result;
}

inBrowser("the page of a run that is not over", () => {
  test("says when its server is gone, follows again, and keeps the selection, focus and scroll", async () => {
    const shop = await heldShop(2);
    const playing = play(shop.cwd, ON_A_BRANCH);
    await shop.isHeld();
    const first = await serving(shop.view());
    const page = await openPage(first.run, { viewport: { width: 375, height: 400 }, ...DARK });
    await heading(page, "Running: 2 of");
    expect(await badges(page)).toEqual(["Still deciding", "Passed", ...Array(4).fill("Not played yet")]);
    await expectAccessible(page);

    // Both rows change their place as the run goes on.
    await page.getByRole("link", { name: "opening_hours" }).focus();
    await page.locator(".name", { hasText: "closes_account" }).evaluate((name) => {
      const text = document.createTreeWalker(name, NodeFilter.SHOW_TEXT).nextNode();
      getSelection().setBaseAndExtent(text, 2, text, 10);
    });
    await page.evaluate(() => scrollTo(0, 30));
    const reader = () => page.evaluate(() => [`${getSelection()}`, document.activeElement.textContent, scrollY]);
    const before = ["oses_acc", "opening_hours", 30];
    expect(await reader()).toEqual(before);

    first.close();
    await page.getByRole("alert").getByText("The server does not answer").waitFor(PATIENCE);
    await expectAccessible(page);
    shop.allow(4);
    const { port } = new URL(first.run);
    expect(await page.getByRole("alert").innerText()).toContain(`--port ${port}`);
    await serving(shop.view(Number(port)));
    await heading(page, "Running: 4 of");
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await reader()).toEqual(before);

    shop.allow(Number.POSITIVE_INFINITY);
    await playing;
    await heading(page, "3 regressions");
    expect(await reader()).toEqual(before);
  });

  test("keeps a fold open, the focus on a row that moves, and a status that runs out of scenarios", async () => {
    const shop = await heldShop(3);
    const playing = play(shop.cwd, { ...ON_A_BRANCH, failOnAny: true });
    await shop.isHeld();
    const page = await openPage((await serving(shop.view())).run);
    await page.getByText("2 scenarios: the agent").click();
    await page.locator("#scenarios").getByRole("link", { name: "opening_hours" }).focus();
    shop.allow(4);
    await page.getByText("3 scenarios: the agent").waitFor(PATIENCE);
    expect(await page.locator(".causes a:visible").allInnerTexts()).toEqual(VERIFIED);
    expect(await page.locator(":focus").innerText()).toBe("opening_hours");

    await page.getByLabel("Not played yet").check();
    shop.allow(Number.POSITIVE_INFINITY);
    await playing;
    await page.getByText("No scenario matches.").waitFor(PATIENCE);
    expect(await page.locator("label:has(:checked:focus)").innerText()).toBe("Not played yet 0");
    await page.getByLabel("All").check();
    expect(await page.locator(".name:visible").count()).toBe(6);
  });

  test("ends, when the run is cancelled, with what was not decided and what was not played", async () => {
    const shop = await heldShop(2);
    const cancelling = new AbortController();
    const playing = play(shop.cwd, { ...ON_A_BRANCH, listener: { signal: cancelling.signal } });
    await shop.isHeld();
    const pages = await serving(shop.view());
    const page = await openPage(pages.run);
    cancelling.abort();
    await playing;
    await heading(page, "The run was cancelled");
    expect(await badges(page)).toEqual(["Not decided", "Not decided", "Passed", ...Array(3).fill("Not played")]);
    expect(await expectSameOffline(shop, pages)).toMatchObject({ verdict: "errored", errored: 5 });
  });

  test("of a killed run blames nothing undecided, and follows when it is resumed", async () => {
    const shop = await heldShop(2);
    const player = spawnCli(["run", "--parallelism", "1"], { cwd: shop.cwd });
    onTestFinished(() => void player.child.kill("SIGKILL"));
    await shop.isHeld();
    const pages = await serving(shop.view());
    await vi.waitFor(async () => expect(await (await fetch(pages.run)).text()).toContain("Running: 2 of"), PATIENCE);
    player.child.kill("SIGKILL");
    await player.finished;

    const page = await openPage(pages.run, PHONE);
    await heading(page, "The run was interrupted");
    expect(await badges(page)).toEqual(["Still deciding", "Passed", ...Array(4).fill("Not played")]);
    const { run_id } = await expectSameOffline(shop, pages);
    expect(await page.locator(".note").first().innerText()).toBe(`Resume it with: tableread resume ${run_id}`);
    await expectAccessible(page);
    const trial = await (await fetch(`${pages.run}/scenarios/2/trials/1`)).text();
    expect(trial).toContain("Still deciding: the verdict comes when the run is resumed and ends.");
    expect(await (await fetch(pages.history)).text()).toContain(">interrupted<");

    shop.allow(Number.POSITIVE_INFINITY);
    await resumeRun({ cwd: shop.cwd, env: {} });
    await heading(page, "3 of 6 scenarios failed");
  });
});
