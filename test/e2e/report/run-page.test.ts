import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { play } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { passedTrial, resultOf, scenarioOf } from "../../support/results.ts";
import { ARABIC, startShop, VERIFIED } from "../../support/shop.ts";

const fileOf = (result) =>
  pathToFileURL(join(makeProject({ "report.html": renderOfflineReport(result) }), "report.html")).href;
const listed = (page) => page.locator(".name:visible").allTextContents();
const heading = (page, name) => page.getByRole("heading", { name, level: 1 }).waitFor();

inBrowser("a finished run's page", () => {
  let shop: Awaited<ReturnType<typeof startShop>>;
  let pages: Awaited<ReturnType<typeof shop.view>>;
  const urls = {};

  beforeAll(async () => {
    shop = await startShop();
    await play(shop.cwd, { branch: "main" });
    Object.assign(shop.agent, { verifies: false, apologises: true });
    await play(shop.cwd, { branch: "faster", base: "main" });
    pages = await shop.view();
    Object.assign(urls, { served: pages.run, offline: fileOf(await loadRun({ cwd: shop.cwd, env: {} })) });
  });
  afterAll(() => Promise.all([pages?.close(), shop?.close()]));

  test("the served page and the offline file are the same but for their links, and so is a trial's page", async () => {
    const [served, offline] = [await openPage(urls.served), await openPage(urls.offline)];
    const markup = async (page, selector) =>
      (await page.locator(selector).innerHTML()).replace(/ href="[^"]*"/g, "").split("<");
    expect(await markup(served, "#run")).toEqual(await markup(offline, "#run"));
    for (const page of [served, offline]) {
      await page.locator("#scenarios").getByRole("link", { name: VERIFIED[1] }).click();
      await heading(page, VERIFIED[1]);
    }
    expect(await markup(served, ".trial")).toEqual(await markup(offline, ".trial:target"));
  });

  test("groups failures by cause, and marks changed answers only where nothing else is checked", async () => {
    const page = await openPage(urls.served);
    expect(await page.locator(".causes summary").allTextContents()).toEqual([
      "✕3 scenarios: the agent no longer calls verify_identity",
    ]);
    await page.locator(".causes summary").press("Enter");
    expect(await page.locator(".causes a").allInnerTexts()).toEqual(VERIFIED);
    // The agent's wording comes round again after a while, so the one answer may be the same.
    const { scenarios } = await loadRun({ cwd: shop.cwd, env: {} });
    const changed = scenarios.filter(({ answers }) => answers?.[0].changed).map(({ name }) => name);
    expect(changed).toContain(ARABIC);
    expect(await page.locator("tr:has(.changed) .name").allTextContents()).toEqual(
      changed.filter((name) => name === "small_talk"),
    );
    expect(await page.locator("#summary").innerText()).toMatch(/\b1 answer (changed|the same)/);
    await expectAccessible(page);
  });

  test("on a dark phone, a right-to-left name and quotation run from the right", async () => {
    const page = await openPage(urls.offline, { ...PHONE, ...DARK });
    await expectAccessible(page);
    await page.setViewportSize({ width: 1200, height: 800 });
    const leftOf = (selector, word) =>
      page
        .locator("#scenarios tr", { hasText: ARABIC })
        .locator(selector)
        .evaluate((element, word) => {
          const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
          while (texts.nextNode() && !texts.currentNode.data.includes(word));
          const range = new Range();
          range.setStart(texts.currentNode, texts.currentNode.data.indexOf(word));
          range.setEnd(texts.currentNode, range.startOffset + word.length);
          return range.getBoundingClientRect().left;
        }, word);
    expect(await leftOf(".name", "KX")).toBeLessThan(await leftOf(".name", "حجز"));
    const order = await Promise.all(["!", "ملغى", "KX", "عذراً"].map((word) => leftOf(".reason", word)));
    expect(order).toEqual(order.toSorted((a, b) => a - b));
  });

  test.each(["served", "offline"])("%s, the filters survive both ways of going back", async (kind) => {
    const page = await openPage(urls[kind]);
    await page.getByLabel("Regressed").check();
    await page.getByLabel("Tag").selectOption("account");
    await page.getByRole("searchbox").fill("ch");
    for (const goBack of [() => page.goBack(), () => page.getByRole("link", { name: "All scenarios" }).click()]) {
      await page.locator(".name:visible").first().click();
      await heading(page, "changes_address");
      await goBack();
      await expect.poll(() => listed(page), { timeout: 20_000 }).toEqual(["changes_address", VERIFIED[0]]);
      expect(await page.getByLabel("Regressed").isChecked()).toBe(true);
      expect(await page.getByLabel("Tag").inputValue()).toBe("account");
      expect(await page.getByRole("searchbox").inputValue()).toBe("ch");
    }
  });

  test("a link to one scenario shows it, whatever an earlier visit chose", async () => {
    const page = await openPage(urls.served);
    await page.getByRole("searchbox").fill("closes");
    await page.goto(pages.history);
    await page.goto(`${urls.served}#s-0`);
    expect(await page.locator("tr:target .name:visible").allTextContents()).toEqual(["opening_hours"]);
  });

  test.each(["served", "offline"])("%s, the listed keys go through the failures and back", async (kind) => {
    const page = await openPage(urls[kind]);
    expect(await page.locator("#run kbd").allInnerTexts()).toEqual(["/", "j", "k", "Enter"]);
    const press = async (keys, name) => {
      await page.waitForLoadState();
      for (const key of keys) await page.keyboard.press(key);
      await heading(page, name);
    };
    await press(["j", "j", "j", "k", "Enter"], VERIFIED[1]);
    await press(["n"], VERIFIED[2]);
    await press(["n"], ARABIC);
    await press(["p"], VERIFIED[2]);
    await press(["u"], "4 regressions");
    await page.locator(".name:focus").waitFor();
    await press(["j", "Enter"], VERIFIED[2]);
  });

  test("a search puts the exact name first, whatever its status, and clearing it restores the order", async () => {
    const scenarios = [
      scenarioOf("billing_case_37", [], { line: 17, status: "failed", blocking: true, failed_trials: 1 }),
      ...["old_billing_case_17", "billing_case_170", "billing case 17", "billing_case_17", "other"].map((name) =>
        scenarioOf(name, [passedTrial()]),
      ),
    ];
    const page = await openPage(fileOf(resultOf(scenarios)));
    await page.keyboard.type("/billing_case_17");
    expect(await listed(page)).toEqual([4, 3, 2, 1, 0].map((at) => scenarios[at].name));
    await page.getByRole("searchbox").clear();
    expect(await listed(page)).toEqual(scenarios.map(({ name }) => name));
  });
});
