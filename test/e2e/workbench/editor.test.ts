import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inBrowser, openPage } from "../../support/browser.ts";
import { writeFiles } from "../../support/project.ts";
import { button, deskProject, expectText, launchUi, ORDERS } from "../../support/workbench.ts";

const FILE = "scenarios/orders.yaml";

async function editing() {
  const project = await deskProject();
  const page = await openPage((await launchUi(project.cwd)).at("/tests?scenario=opening_hours&tab=yaml"));
  const editor = page.getByRole("textbox", { name: FILE });
  await expectText(editor, "opening_hours");
  return { ...project, page, editor, status: page.getByRole("status") };
}

inBrowser("the editor", () => {
  test("a mistake is shown under its line and is not saved, and the mended text is", async () => {
    const { page, editor, status, read } = await editing();
    await editor.focus();
    await page.keyboard.press("Control+End");
    await page.keyboard.type("  - tool_caled: find_order");
    await expectText(page.locator(".cm-line.noted"), "tool_caled: find_order");
    await expectText(page.locator(".cm-line.noted + .line-note"), /tool_caled.*did you mean "?tool_called/);
    await page.keyboard.press("Control+s");
    await expectText(page.getByRole("alert"), "It was not saved.");
    expect(read(FILE)).toBe(ORDERS);

    for (const _ of "caled: find_order") await page.keyboard.press("Backspace");
    await page.keyboard.type("not_called: find_order");
    await page.locator(".line-note").waitFor({ state: "detached" });
    await page.getByRole("alert").waitFor({ state: "detached" });
    await page.keyboard.press("Control+s");
    await expectText(status, /^Saved/);
    expect(read(FILE)).toBe(`${ORDERS}  - tool_not_called: find_order`);

    await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
    expect(await editor.evaluate((element) => element.matches(":focus"))).toBe(false);
  });

  test("it follows the disk until there are edits, and then never overwrites a change there", async () => {
    const { cwd, page, editor, status, read } = await editing();
    const first = ORDERS.replace("support team", "desk team");
    writeFiles(cwd, { [FILE]: first });
    await expectText(editor, "desk team");

    await editor.fill(first.replace("9am", "10am"));
    const second = first.replace("Where is order", "What became of order");
    writeFiles(cwd, { [FILE]: second });
    await button(page, "Save").click();
    await expectText(page.getByRole("alert"), "has changed on disk");
    expect(read(FILE)).toBe(second);

    await button(page, "Load it and keep my edits").click();
    await button(page, "Save").click();
    await expectText(status, /^Saved/);
    expect(read(FILE)).toBe(second.replace("9am", "10am"));
  });

  test("edits to the same line are not merged, and undo cannot take back what was loaded from disk", async () => {
    const { cwd, page, editor, read } = await editing();
    await editor.fill(ORDERS.replace("9am", "10am"));
    writeFiles(cwd, { [FILE]: ORDERS.replace("9am", "11am") });
    await expectText(page.getByRole("alert"), "The same lines changed in both.");
    expect(await button(page, "Load it and keep my edits").count()).toBe(0);
    await button(page, "Load it and drop my edits").click();
    await expectText(editor, "11am");
    writeFiles(cwd, { [FILE]: ORDERS.replace("9am", "noon") });
    await expectText(editor, "noon");
    for (const key of ["Control+z", "Control+z", "Control+End", "#", "Control+s"]) await editor.press(key);
    await expect.poll(() => read(FILE)).toBe(`${ORDERS.replace("9am", "noon")}#`);
  });

  test("a scenario that is renamed stays open, with the cursor where it was", async () => {
    const { page, editor, read } = await editing();
    await editor.press("End");
    await page.keyboard.type("_2");
    await page.keyboard.press("Control+s");
    await page.getByRole("heading", { name: "opening_hours_2" }).waitFor();
    await page.keyboard.type("3");
    await page.keyboard.press("Control+s");
    await expect.poll(() => read(FILE)).toBe(ORDERS.replace("opening_hours", "opening_hours_23"));
  });

  test("the edits to a file that has been moved can still be read", async () => {
    const { cwd, page, editor } = await editing();
    await editor.fill(ORDERS.replace("9am", "10am"));
    renameSync(join(cwd, FILE), join(cwd, "scenarios/moved.yaml"));
    await button(page, "Open them").click();
    await expectText(editor, "10am");
    await expectText(page.getByRole("alert"), "is not one of the project's scenario files");
  });

  test("edits outlast a look at another file, and a run warns that it will not play them", async () => {
    const { page, editor, status } = await editing();
    await editor.fill(ORDERS.replace("9am", "10am"));
    await page.getByRole("link", { name: "greeting" }).click();
    await expectText(page.getByRole("textbox"), "parked");
    await button(page, "Run all").click();
    await expectText(page.getByRole("dialog"), `Your edits to ${FILE} are not saved`);
    await page.keyboard.press("Escape");
    await page.getByRole("link", { name: "order_status" }).click();
    await expectText(editor, "10am");
    await expectText(status, "Not saved");
    await button(page, "Discard").click();
    await expectText(editor, "9am");
  });
});
