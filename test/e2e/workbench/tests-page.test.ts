import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { runCli } from "../../support/cli.ts";
import { manyScenarios } from "../../support/hosts.ts";
import { writeFiles } from "../../support/project.ts";
import { button, deskProject, expectText, launchUi } from "../../support/workbench.ts";

const row = (page, name) => page.getByRole("listitem").filter({ has: page.getByRole("link", { name, exact: true }) });
const runPanel = (page) => page.getByRole("region", { name: "Run", exact: true });
const said = (agent) => [...new Set(agent.requests.splice(0).map(({ message }) => message))].sort();

async function run(page, name) {
  await button(page, name).click();
  await button(page, "Start the run").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

inBrowser("the Tests page", () => {
  test("Run all gives the estimate first, shows progress, and ends with each scenario's status", async () => {
    const { cwd, desk, agent } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url);
    await expectText(row(page, "order_status"), "Not run");
    await expectText(row(page, "parked"), "Skipped");
    expect(page.url()).not.toContain("token");

    await button(page, "Run all").click();
    await expectText(page.getByRole("dialog"), /3 \(and 1 skipped\)\s+Conversations\s+3 if every trial passes/i);
    await button(page, "Cancel").click();
    expect(agent.requests).toEqual([]);
    expect(existsSync(join(cwd, ".tableread"))).toBe(false);

    const release = desk.hold();
    await run(page, "Run all");
    await expectText(runPanel(page), "2 of 3 trials finished");
    await expectText(row(page, "opening_hours"), /1 passed so far[\s\S]*Running/);
    // The run belongs to the server, so a page that is opened anew follows it too.
    await page.reload();
    await expectText(row(page, "order_status"), "Running");
    release();
    await expectText(runPanel(page), "3 passed");
    await expectText(row(page, "order_status"), "Passed");

    await page.getByRole("link", { name: "Open the report" }).click();
    await expectText(page.getByRole("main"), "order_status");
    await page.getByRole("link", { name: "Tests", exact: true }).click();
    await expectText(row(page, "greeting"), "Passed");
  });

  test("a failure from the terminal is shown with its conversation, and Retry failed plays only it", async () => {
    const { cwd, desk, agent } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url);
    desk.broken = true;
    expect((await runCli(["run"], { cwd })).code).toBe(1);
    await expectText(row(page, "order_status"), /find_order[\s\S]*Failed/);
    await page.getByRole("link", { name: "order_status" }).click();
    await expectText(page.getByRole("region", { name: "Scenario", exact: true }), "It should be with you soon.");

    desk.broken = false;
    said(agent);
    await run(page, "Retry failed (1)");
    await expectText(row(page, "order_status"), "Passed");
    expect(said(agent)).toEqual(["Where is order A17?"]);
    await expectText(row(page, "greeting"), "Passed");
    await expectText(page.getByRole("region", { name: "Scenario", exact: true }), "ZX-4471");
    await page.getByRole("link", { name: "Open the whole trial" }).click();
    await expectText(page.getByRole("heading", { level: 1 }), "order_status");
  });

  test("a selection or one scenario is played, and each version has statuses of its own", async () => {
    const { cwd, agent } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url);
    await page.getByLabel("Select greeting").check();
    await page.getByLabel("Select opening_hours").check();
    await run(page, "Run selected (2)");
    await expectText(row(page, "greeting"), "Passed");
    expect(said(agent)).toEqual(["Hello", "When do you open?"]);
    await expectText(row(page, "order_status"), "Not run");

    await page.getByLabel("Version").selectOption("terse");
    await expectText(row(page, "greeting"), "Not run");
    await run(page, "Run greeting");
    await expectText(row(page, "greeting"), "Passed");
    expect(said(agent)).toEqual(["Hello"]);
    expect(agent.headers.at(-1).style).toBe("terse");
    await expectText(row(page, "opening_hours"), "Not run");
  });

  test("Stop cancels the run, and a scenario that it cut off does not pass", async () => {
    const { cwd, desk } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url);
    desk.hold();
    await run(page, "Run all");
    await expectText(runPanel(page), "2 of 3 trials finished");
    await button(page, "Stop").click();
    await expectText(runPanel(page), /cancelled/i);
    await expectText(row(page, "order_status"), "Not run");
    await expectText(row(page, "greeting"), "Passed");
  });

  test("a pass does not outlast an edit to the agent", async () => {
    const { cwd } = await deskProject({ "src/desk.js": "1" });
    const page = await openPage((await launchUi(cwd)).url);
    await run(page, "Run all");
    await expectText(runPanel(page), "3 scenarios passed");
    writeFiles(cwd, { "src/desk.js": "2" });
    await expectText(row(page, "greeting"), /Passed, but src\/desk.js has changed since[\s\S]*Out of date/);
    expect(await runPanel(page).count()).toBe(0);
    await expectAccessible(page);

    await run(page, "Run greeting");
    await expectText(row(page, "greeting"), /Passed$/);
    await expectText(row(page, "order_status"), /Out of date$/);
  });

  test("a pass does not outlast an edit, and a file with a mistake hides no other", async () => {
    const { cwd, read } = await deskProject();
    await runCli(["run"], { cwd });
    const page = await openPage((await launchUi(cwd)).url);
    await expectText(row(page, "order_status"), "Passed");
    writeFiles(cwd, {
      "scenarios/orders.yaml": read("scenarios/orders.yaml").replace("9am", "8am"),
      "scenarios/new.yaml": "scenario: draft\nscrpt: [Hi]\nassertions: none\n",
    });
    await expectText(row(page, "opening_hours"), /Passed before it was edited[\s\S]*Edited/);
    await expectText(row(page, "order_status"), /Passed$/);
    await expectText(page.getByRole("alert"), /scenarios\/new.yaml:2 .*scrpt/);

    await button(page, "Run all").click();
    await expectText(page.getByRole("dialog"), "scrpt");
    expect(await button(page, "Start the run").count()).toBe(0);
    await button(page, "Close").click();
    await run(page, "Run opening_hours");
    await expectText(row(page, "opening_hours"), /8am[\s\S]*(Failed|Regressed)/);

    await page.getByRole("link", { name: "scenarios/new.yaml:2" }).click();
    await expectText(page.locator(".line-note"), "scrpt");
  });

  test("a run's verdict leaves the page once a later run has ended", async () => {
    const { cwd, desk } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url);
    await run(page, "Run all");
    await expectText(runPanel(page), "3 passed");
    desk.broken = true;
    await runCli(["run"], { cwd });
    await expectText(row(page, "order_status"), /Failed|Regressed/);
    expect(await runPanel(page).count()).toBe(0);
  });

  test("a run that cannot start says why", async () => {
    const { cwd } = await deskProject({ ".env": "" });
    const page = await openPage((await launchUi(cwd)).url);
    await run(page, "Run all");
    await expectText(runPanel(page), /The run has no result[\s\S]*DESK_KEY/);
  });

  test("the keyboard alone finds one of 1,000 scenarios, runs it and reads it", async () => {
    const many = manyScenarios(1000).replaceAll("contains: ok", "contains: help");
    const { cwd, agent } = await deskProject({ "scenarios/many.yaml": many });
    const page = await openPage((await launchUi(cwd)).url);
    await expectText(page.getByRole("main"), "Show more (804 left)");
    await page.keyboard.press("/");
    await page.keyboard.type("s17");
    await page.keyboard.press("Tab");
    await page.keyboard.press("j");
    await expectText(page.locator(":focus"), /^s17$/);
    await page.keyboard.press("r");
    await expectText(page.locator(":focus"), "Start the run");
    await page.keyboard.press("Enter");
    await expectText(page.getByRole("region", { name: "Scenario", exact: true }), "I can help, friend.");
    expect(said(agent)).toEqual(["s17"]);
    await expectText(page.locator(":focus"), /^s17$/);
    await page.reload();
    expect(await page.getByRole("searchbox").inputValue()).toBe("s17");
  });

  test("it says so when its server has stopped, or its link is not this launch's", async () => {
    const { cwd } = await deskProject();
    const ui = await launchUi(cwd);
    await expectText(
      (await openPage(`${ui.origin}/tests`)).getByRole("alert"),
      "Open the link that `tableread ui` printed",
    );
    const page = await openPage(ui.url);
    await expectText(row(page, "greeting"), "Not run");
    ui.child.kill("SIGINT");
    await expectText(page.getByRole("alert"), "Cannot reach `tableread ui`");

    await page.goto((await launchUi(cwd, ["--port", new URL(ui.url).port])).url);
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  test.each([
    ["on a wide screen", {}],
    ["on a phone in dark mode", { ...PHONE, ...DARK }],
  ])("every state is accessible %s", async (_, options) => {
    const { cwd, desk } = await deskProject();
    const page = await openPage((await launchUi(cwd)).url, options);
    desk.broken = true;
    await button(page, "Run all").click();
    await button(page, "Start the run").waitFor();
    await expectAccessible(page);
    await button(page, "Start the run").click();
    await expectText(row(page, "order_status"), "Failed");
    await expectAccessible(page);
    await page.getByRole("link", { name: "order_status" }).click();
    await expectText(page.getByRole("main"), "Open the whole trial");
    await expectAccessible(page);
    await button(page, "Edit YAML").click();
    await page.getByRole("textbox").fill("scenario: a\nscrpt: [Hi]\n");
    await expectText(page.locator(".line-note"), "scrpt");
    await expectAccessible(page);
    await page.goBack();
    await row(page, "greeting").waitFor();
  });
});
