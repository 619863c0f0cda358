import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { servePages } from "../../../client/runs/view.ts";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { runCli } from "../../support/cli.ts";
import { commit, git } from "../../support/git.ts";
import { serving } from "../../support/hosts.ts";
import { kayakDesk } from "../../support/kayak-desk.ts";

/** Runs the project with the command, and gives the addresses of each scenario's first trial. */
async function played(cwd: string) {
  const { code, stdout } = await runCli(["run", "--html", "report.html", "--json", "result.json"], { cwd });
  const { run } = await serving(servePages({ cwd, env: {}, report: console.error }));
  return {
    code,
    stdout,
    result: JSON.parse(readFileSync(join(cwd, "result.json"), "utf8")),
    served: (scenario: number) => `${run}/scenarios/${scenario + 1}/trials/1`,
    offline: (scenario: number) => `${pathToFileURL(join(cwd, "report.html"))}#s-${scenario}-t-0`,
  };
}

/** Passes on main, and then breaks the agent on a feature branch, which is run without a base. */
async function brokenOnBranch() {
  const desk = await kayakDesk();
  const head = commit(desk.cwd);
  expect(await runCli(["run"], desk)).toMatchObject({ code: 0 });
  git(desk.cwd, "switch", "--create", "feature");
  desk.isBroken = true;
  return { head, ...(await played(desk.cwd)) };
}

inBrowser("the comparison with a passing conversation", () => {
  test("starts at the call that broke, and says the same served, offline and in the terminal", async () => {
    const { head, code, stdout, result, served, offline } = await brokenOnBranch();
    expect([code, result.scenarios[0].last_passing]).toMatchObject([1, { branch: "main", commit: head }]);
    const page = await openPage(served(0));
    const comparison = page.locator("#s-0-t-0-comparison");
    const caption = await comparison.locator("> p").innerText();
    expect(caption).toContain(`Compared with the last passing conversation, on main (commit ${head.slice(0, 7)}`);
    expect(stdout).toContain(caption);
    expect(await comparison.locator(".differences li").allInnerTexts()).toEqual([
      "Turn 3, reserve: count is 20, not 2; result.reserved is 20, not 2",
      "Turn 3, agent: says 20, not 2; cards[0].price is 700, not 70",
    ]);
    expect(await comparison.locator("summary").allInnerTexts()).toEqual([
      "Turns 1 to 2 the same, apart from wording",
      "Turn 3 2 differences",
      "Turn 4 the same, apart from wording",
    ]);
    const marks = (side: string) => comparison.locator(`.side.${side} mark`).allInnerTexts();
    expect([await marks("passed"), await marks("failed")]).toEqual([
      ["2", "2", "2", "70"],
      ["20", "20", "20", "700"],
    ]);
    const ids = await comparison.locator(".minor .generated li").allInnerTexts();
    expect(new Set(ids).size).toBe(2);
    for (const id of ids) expect(id).toMatch(/^result\.\w+: "[\da-f-]{36}"$/);
    const [left, right] = await Promise.all(
      ["passed", "failed"].map((side) => comparison.locator(`.major .side.${side}`).first().boundingBox()),
    );
    expect([left.y === right.y, left.x + left.width < right.x]).toEqual([true, true]);
    const [red, green] = await comparison
      .locator(".side.failed mark")
      .first()
      .evaluate((mark) => getComputedStyle(mark).backgroundColor.match(/\d+/g).map(Number));
    expect(red).toBeGreaterThan(2 * green);

    const wording = comparison.getByText("open from 9").first();
    expect(await wording.isVisible()).toBe(false);
    await comparison.locator("summary").first().focus();
    await page.keyboard.press("Enter");
    expect(await wording.isVisible()).toBe(true);
    await expectAccessible(page);

    const file = await openPage(offline(0), { javaScriptEnabled: false });
    expect(await file.locator("#s-0-t-0-comparison").textContent()).toBe(await comparison.textContent());
  });

  test("names each side on a phone, in the dark, and lays Arabic out from the right", async () => {
    const { served } = await brokenOnBranch();
    const page = await openPage(served(0), { ...PHONE, ...DARK });
    const names = await page.locator(".major").first().locator(".side-name").all();
    const boxes = await Promise.all(names.map((name) => name.boundingBox()));
    expect(await Promise.all(names.map((name) => name.innerText()))).toEqual(["✓ Passing", "✕ Failing"]);
    expect([boxes[0].width > 50, boxes[0].y < boxes[1].y]).toEqual([true, true]);
    await expectAccessible(page);

    await page.goto(served(1));
    const answer = page.locator(".comparison .side.failed .text");
    expect([await answer.getAttribute("dir"), await answer.locator("mark").innerText()]).toEqual(["rtl", "700"]);
    await expectAccessible(page);
  });

  test("says why there is none, and unfolds reworded answers only where nothing else is checked", async () => {
    const desk = await kayakDesk();
    desk.isBroken = true;
    expect(await runCli(["run"], desk)).toMatchObject({ code: 1 });
    desk.isBroken = false;
    await runCli(["run", "--name", "watched"], desk);
    desk.isBroken = true;
    const { served, stdout } = await played(desk.cwd);
    const reason = "There is no passing conversation to compare with: no pass of this scenario";
    const page = await openPage(served(0));
    expect(await page.locator("#s-0-t-0-comparison").innerText()).toContain(reason);
    expect(stdout).toContain(reason);
    const answers = page.locator("details.comparison");
    expect(await answers.innerText()).toMatch(/^\d answers? changed since the previous run$/);

    await page.goto(served(2));
    expect(await answers.innerText()).toContain("cards[0].price is 700, not 70");
    expect(await answers.locator(".failed").count()).toBe(0);
    await expectAccessible(page);
  });
});
