import { expect, test } from "vitest";
import { parse } from "yaml";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { runCli } from "../../support/cli.ts";
import { button, DESK_KEY, deskProject, expectText, launchUi } from "../../support/workbench.ts";

async function chatting(options = {}) {
  const project = await deskProject();
  const ui = await launchUi(project.cwd);
  const page = await openPage(ui.at("/chat"), options);
  await page.getByLabel("find_order").waitFor();
  async function say(text) {
    await expect.poll(() => button(page, "Send").getAttribute("aria-disabled")).toBe("false");
    await page.getByRole("textbox", { name: "Message" }).fill(text);
    await page.keyboard.press("Enter");
  }
  return { ...project, ui, page, say, log: page.getByRole("log") };
}

inBrowser("the Chat page", () => {
  test("a call shows before its answer, and the saved scenario passes until the agent breaks", async () => {
    const { cwd, desk, page, say, log, read } = await chatting();
    await page.getByLabel("customer").fill("Ms 0042");
    await say("Hi there");
    await expectText(log, "I can help, Ms 0042.");
    const release = desk.hold();
    await say("Where is my order?");
    await expectText(log, /find_order[\s\S]*A17[\s\S]*ZX-4471/);
    await expectText(page.getByRole("status"), "The agent is answering");
    expect(await log.locator("strong").count()).toBe(0);
    release();
    await expectText(log.locator("strong"), "on its way");

    await button(page, "Save as scenario").click();
    await page.getByLabel("Name").fill("Late order");
    const boxes = await page.getByRole("dialog").locator(".tick").all();
    const offered = boxes.map(async (box) => [await box.innerText(), await box.locator("input").isChecked()]);
    expect(await Promise.all(offered)).toEqual([
      ['Calls find_order with {"id":"A17"}', true],
      ["Calls find_order, with any arguments", false],
      ['Tells the caller "on its way"', false],
      ['Tells the caller "ZX-4471"', true],
      ['Tells the caller "0042"', false],
      ["Never calls issue_refund", false],
    ]);
    await page.getByLabel("Never calls issue_refund").check();
    await page.getByLabel("Never says").fill("no idea");
    await button(page, "Save").click();
    await page.getByRole("link", { name: "Open it in Tests" }).click();
    await expectText(page.getByRole("textbox"), "scenario: late_order");
    expect(parse(read("scenarios/late_order.yaml"))).toMatchObject({
      fixtures: { variables: { customer: "Ms 0042" } },
      script: [{ caller: "Hi there" }, { caller: "Where is my order?" }],
      assertions: [
        { tool_called: { name: "find_order", with: { id: "A17" } } },
        { transcript_contains: "ZX-4471" },
        { tool_not_called: "issue_refund" },
        { transcript_excludes: "no idea" },
      ],
    });

    const play = () => runCli(["run", "--name", "late_order", "--trials", "3", "--fail-on-any"], { cwd });
    expect((await play()).code).toBe(0);
    desk.broken = true;
    expect((await play()).code).toBe(1);
  });

  test("the version and the mocks are those that were chosen", async () => {
    const { agent, page, say, log } = await chatting();
    await page.getByLabel("Version").selectOption("terse");
    await page.getByLabel("find_order").selectOption("lost");
    await say("Where is my order?");
    await expectText(log.locator("strong"), "lost");
    expect(agent.headers.at(-1).style).toBe("terse");
    expect(await page.getByLabel("Version").isDisabled()).toBe(true);

    await button(page, "New chat").click();
    await page.getByLabel("find_order").selectOption("Return a result…");
    await page.getByLabel("Result of find_order").fill('{"status": "held}');
    await say("Where is my order?");
    await expectText(page.getByRole("alert"), "The result for find_order is not valid JSON");
    await expect.poll(() => page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("Where is my order?");
    await page.getByLabel("Result of find_order").fill('{"status": "held at {{customs}}"}');
    await button(page, "Send").click();
    await expectText(log.locator("strong"), "held at {{customs}}");
  });

  test("an agent can speak first, its markup stays text, and secrets are hidden", async () => {
    const { page, say, log } = await chatting();
    await page.getByLabel("The agent speaks first").check();
    await button(page, "Start").click();
    await expectText(log, "This is the desk.");
    await say(`Repeat <img src=x onerror=alert(1)> and ${DESK_KEY}`);
    await expectText(log.locator(".agent"), "Repeat <img src=x onerror=alert(1)> and ***");
    expect(await log.locator("img").count()).toBe(0);
    expect(await log.innerHTML()).not.toContain(DESK_KEY);
  });

  test("Stop breaks off an answer, and what was said can still be saved after a reload", async () => {
    const { desk, page, say, log, read } = await chatting();
    desk.hold();
    await say("Where is my order?");
    await expectText(log, "find_order");
    await button(page, "Stop").click();
    await expectText(page.getByRole("status"), "The chat is over.");
    await page.reload();
    await expectText(log, "find_order");
    await button(page, "Save as scenario").click();
    await page.getByLabel(/^Calls find_order with/).uncheck();
    await expectText(page.getByRole("dialog"), "With no check, any answer passes");
    await button(page, "Save").click();
    await expectText(page.getByRole("dialog"), "Saved where_is_my_order");
    expect(parse(read("scenarios/where_is_my_order.yaml")).assertions).toBe("none");
  });

  test("the keyboard alone chats and saves", async () => {
    const { page, log, read } = await chatting();
    async function tabTo(name) {
      const focusedName = () =>
        page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
      for (let presses = 0; presses < 40 && (await focusedName()) !== name; presses++) await page.keyboard.press("Tab");
    }
    await tabTo("Message");
    await page.keyboard.type("Where is my order?\n");
    await expectText(log.locator("strong"), "on its way");
    await tabTo("Save as scenario");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Enter");
    await expectText(page.getByRole("dialog"), "Saved where_is_my_order");
    expect(read("scenarios/where_is_my_order.yaml")).toContain("ZX-4471");
  });

  test.each([
    ["on a wide screen", {}],
    ["on a phone in dark mode", { ...PHONE, ...DARK }],
  ])("every state is accessible %s", async (_, options) => {
    const { page, say, log } = await chatting(options);
    await page.getByLabel("issue_refund").selectOption("Fail with an error…");
    await expectAccessible(page);
    await say("Where is my order?");
    await expectText(log.locator("strong"), "on its way");
    await expectAccessible(page);
    await button(page, "Save as scenario").click();
    await button(page, "Save").waitFor();
    await expectAccessible(page);
  });
});
