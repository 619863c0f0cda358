import { afterAll, beforeAll, expect, test } from "vitest";
import { regradeRun } from "../../../client/runs/rerun.ts";
import { milliseconds } from "../../../report/text.ts";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { play } from "../../support/hosts.ts";
import { ARABIC, startShop, VERIFIED } from "../../support/shop.ts";

inBrowser("the history page", () => {
  let shop: Awaited<ReturnType<typeof startShop>>;
  let pages: Awaited<ReturnType<typeof shop.view>>;
  /** The runs of main, oldest first, as the page numbers them from 1. */
  const main = [];

  // Runs 1 to 6 pass, between a pull request's that fail. Then come a partial run, a cancelled one, a regrade and a break.
  beforeAll(async () => {
    shop = await startShop();
    const onMain = async (options = {}) => {
      const commit = (main.length + 1).toString(16).repeat(40);
      main.push(await play(shop.cwd, { branch: "main", commit, topUp: false, ...options }));
    };
    for (let round = 0; round < 6; round++) {
      await onMain();
      shop.agent.verifies = false;
      // A fork's branch may be called main too.
      if (round < 3) await play(shop.cwd, { branch: round > 0 ? "faster" : "main", base: "main", failOnAny: true });
      shop.agent.verifies = true;
    }
    await onMain({ names: ["opening_hours"] });
    const cancelling = new AbortController();
    shop.agent.before = () => new Promise(() => cancelling.abort());
    await onMain({ parallelism: 1, listener: { signal: cancelling.signal } });
    shop.agent.before = async () => {};
    main.push(await regradeRun({ cwd: shop.cwd, env: {} }, main[5].run_id));
    shop.agent.verifies = false;
    for (let round = 0; round < 3; round++) await onMain();
    pages = await shop.view();
  });
  afterAll(() => Promise.all([pages?.close(), shop?.close()]));

  const plotted = async (page, title) =>
    (await page.getByRole("group", { name: title }).getAttribute("aria-label")).split(": ")[1].split(", ");
  const runUrl = (number) => new RegExp(`/runs/${main[number - 1].run_id}(#|$)`);

  test("shows one branch, and leaves regrades, cancelled and partial runs out of its figures", async () => {
    const page = await openPage(pages.history);
    expect(await page.locator("h1").innerText()).toBe("History of default on main");
    expect(await page.locator(".grid .mark").allTextContents()).toEqual(["partial", "cancelled", "regrade"]);
    expect((await page.locator(".list .badge:not(.passed, .failed)").allTextContents()).reverse()).toEqual([
      "partial",
      "cancelled",
      "regrade",
    ]);
    expect(await plotted(page, "Pass rate")).toEqual([...Array(6).fill("100%"), "50%", "50%", "50%"]);
    expect(await page.locator(".flips").allTextContents()).toEqual(["1 flip", "1 flip", "1 flip"]);
    expect(await page.locator(".grid .errored").count()).toBe(0);
    await expectAccessible(page);

    for (const [name, rates] of [
      ["faster (pull request into main)", ["50%", "50%"]],
      ["main (pull request into main)", ["50%"]],
    ]) {
      await page.getByRole("link", { name }).click();
      await page.getByRole("heading", { name: `History of default on ${name}` }).waitFor();
      expect(await plotted(page, "Pass rate")).toEqual(rates);
    }
    await page.locator(".list a").first().click();
    await page.getByRole("link", { name: "History" }).click();
    await page.getByRole("heading", { name: "on main (pull request into main)" }).waitFor();
  });

  test("averages each scenario first, however often one was played", async () => {
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const { scenarios } = main[9];
    expect(new Set(scenarios.map(({ trials }) => trials.length)).size).toBeGreaterThan(1);
    const expected = mean(scenarios.map(({ trials }) => mean(trials.map(({ turns }) => turns[0].last_ms))));
    expect((await plotted(await openPage(pages.history), "Latency of a turn"))[6]).toBe(milliseconds(expected));
  });

  test("says in which run, at which commit and when a break began", async () => {
    const page = await openPage(pages.history);
    const time = (number) => `${main[number - 1].created_at.slice(0, 16).replace("T", " ")} UTC`;
    expect(await page.locator(".breaks p").allInnerTexts()).toEqual([
      `3 scenarios: ${VERIFIED.join(", ")}`,
      `Failing since run 10 (aaaaaaa, ${time(10)}).`,
      `Last passed in run 6 (6666666, ${time(6)}).`,
    ]);
    await page.locator(".breaks a").first().click();
    await page.waitForURL(runUrl(10));
  });

  test("on a phone it opens on the newest run with whole names, and each cell and point opens its run", async () => {
    const page = await openPage(pages.history, { ...PHONE, ...DARK });
    await expectAccessible(page);
    const row = page.locator(".grid tbody tr").first();
    const [name, oldest, newest] = await Promise.all(
      [row.locator("th"), row.locator("a").first(), row.locator("a").last()].map((part) => part.boundingBox()),
    );
    expect(newest.x).toBeGreaterThan(name.x + name.width);
    expect(newest.x + newest.width).toBeLessThan(375);
    expect(oldest.x).toBeLessThan(name.x + name.width);
    expect(name.x).toBeGreaterThan(0);
    const names = await page
      .locator(".grid tbody th")
      .evaluateAll((all) => all.map((cell) => [cell.firstChild.textContent, cell.scrollWidth <= cell.clientWidth]));
    expect(names).toEqual([...VERIFIED, "opening_hours", ARABIC, "small_talk"].map((whole) => [whole, true]));
    expect(await page.locator(".plot").first().locator(".tick text:first-of-type").allTextContents()).toEqual([
      "run 3",
      "run 6",
      "run 12",
    ]);

    await row.locator("a").last().click();
    await page.waitForURL(runUrl(12));
    expect(await page.locator("tr:target .name").innerText()).toBe(VERIFIED[0]);
    await page.goBack();
    await page.locator(".plot circle").nth(6).click();
    await page.waitForURL(runUrl(10));
  });

  test("the keyboard alone reaches any cell, and any run", async () => {
    const page = await openPage(pages.history);
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    expect(await page.getByRole("list", { name: "Keyboard shortcuts" }).innerText()).toContain("move in the grid");
    for (let tabs = 0; tabs < 30 && (await focused()) !== "6"; tabs++) await page.keyboard.press("Tab");
    // The partial run did not have this scenario.
    for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
    expect(await focused()).toBe("Run 8: not finished");
    for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
    await page.waitForURL(runUrl(11));
  });
});
