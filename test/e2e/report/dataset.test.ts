import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { inBrowser, openPage } from "../../support/browser.ts";
import { makeProject } from "../../support/project.ts";
import { failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

inBrowser("a dataset on a run's page", () => {
  test("shows its passed rows as one line until the list is filtered", async () => {
    const rows = ["hours", "fines", "renewal"].map((label, index) =>
      scenarioOf(`faq[${label}]`, [index === 0 ? failedTrial() : passedTrial()], {
        row: { dataset: "faq", label, file: "faq.csv", line: index + 2 },
      }),
    );
    const folder = makeProject({ "report.html": renderOfflineReport(resultOf(rows)) });
    const page = await openPage(pathToFileURL(join(folder, "report.html")).href);
    const shown = () => page.locator("#scenarios .name:visible").allTextContents();
    await expect.poll(shown).toEqual(["faq[hours]", "faq"]);
    expect(await page.locator("#scenarios").innerText()).toContain("faq.csv:2");

    await page.fill("#search", "fines");
    expect(await shown()).toEqual(["faq[fines]"]);
    await page.fill("#search", "");
    await page.locator("label:has(#kind-passed)").click();
    expect(await shown()).toEqual(["faq[fines]", "faq[renewal]"]);
  });
});
