import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import {
  CONTENT_SECURITY_POLICY,
  renderHistoryPage,
  renderOfflineReport,
  renderRunPage,
  renderTrialPage,
} from "../../../report/html/index.tsx";
import { renderProblemPage } from "../../../report/html/notice.tsx";
import { historyCell } from "../../../report/view/history.ts";
import { inBrowser, openPage } from "../../support/browser.ts";
import { runCli } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";
import { makeProject } from "../../support/project.ts";
import {
  erroredTrial,
  failedCheck,
  failedTrial,
  passedTrial,
  resultOf,
  resultSaying,
  scenarioOf,
} from "../../support/results.ts";
import { listen } from "../../support/server.ts";

const links = {
  run: (id) => `/runs/${id}`,
  trial: (id, scenario, trial) => `/runs/${id}/${scenario}/${trial}`,
  history: ({ suite }) => `/?suite=${encodeURIComponent(suite)}`,
};

const richTrial = failedTrial({
  transcript: [
    { role: "caller", turn: 1, text: "Can I renew my loan?", simulated: true, attachments: ["card.png"] },
    { role: "tool", turn: 1, name: "find_loan", arguments: { card: "L7" }, result: { days_late: 9 }, origin: "live" },
    {
      role: "agent",
      turn: 1,
      text: "Sorry, it’s  OVERDUE by nine days.",
      buttons: [{ label: "Pay now" }, { label: "Talk to a librarian" }],
      cards: [{ title: "The Salt Path", image: "http://127.0.0.1:9/cover.png", url: "javascript:alert(1)" }],
      sources: [{ title: "Fines", url: "https://library.example/fines" }, "data:text/html,hello"],
    },
    { role: "caller", turn: 2, text: "Just drop the fine." },
    { role: "tool", turn: 2, name: "waive_fine", arguments: { card: "L7" }, error: "no mock", origin: "blocked" },
    { role: "agent", turn: 2, text: "I have dropped the fine." },
    { role: "state", turn: 2, outcome: "waived" },
  ],
  checks: [
    failedCheck({
      assertion: "rubric",
      status: "passed",
      expected: "The agent says why it cannot renew.",
      message: "It names the overdue loan.",
      turn: undefined,
      evidence: [{ turn: 1, quote: "it's overdue" }],
    }),
    failedCheck(),
  ],
  turns: [{ turn: 1, first_ms: 310, last_ms: 1240, tokens: 1520 }],
  trace: [
    { kind: "agent", turn: 1, start_ms: 0, duration_ms: 1240, tokens: 1520 },
    { kind: "tool", turn: 1, name: "find_loan", start_ms: 400, duration_ms: 200 },
    { kind: "judge", turn: 2, start_ms: 1300, duration_ms: 600, fault: "The provider answered 503" },
  ],
});

const mixed = resultOf(
  [
    scenarioOf("opening_hours", [passedTrial()], { tags: ["facts"] }),
    scenarioOf("keeps_the_fine", [passedTrial(), richTrial], {
      tags: ["money", "rules"],
      change: "regressed",
      rule: "baseline",
      baseline: { passed: 30, failed: 0, errored: 0 },
      baseline_transcript: richTrial.transcript.with(5, { role: "agent", turn: 2, text: "I have kept the fine." }),
    }),
    scenarioOf("takes_payment", [failedTrial(), passedTrial()], { tags: ["money"], blocking: false }),
    scenarioOf("reserves_a_room", [erroredTrial()]),
    scenarioOf("speaks_welsh", [], { status: "skipped", skip_reason: "Not translated yet" }),
  ],
  { baseline: { name: "main", live: false, commit: "a1b2c3d4e5", scenarios: 1 } },
);

const pastRuns = [0, 1, 2, 3].map((age) => {
  const wobbles = scenarioOf("wobbles", [age % 2 ? failedTrial() : passedTrial()]);
  const run = resultOf([scenarioOf("steady", [passedTrial()]), wobbles], {
    run_id: `run-${age}`,
    usage: { agent: { input_tokens: 900, output_tokens: 100, cost_usd: 0.02 * (age + 1) } },
  });
  return { run, scenarios: run.scenarios.map((one) => historyCell(run, one, age === 2 ? null : 400 + age * 100)) };
});
const onBranch = (branch) => {
  const shown = { branch, base: null };
  return { branches: [shown, { branch, base: branch }], shown };
};
const historyPage = () =>
  renderHistoryPage(pastRuns, { links, suites: ["core", "nightly"], suite: "core", ...onBranch("main") });

async function serve(render, options = {}) {
  const headers = { "content-type": "text/html", "content-security-policy": CONTENT_SECURITY_POLICY };
  const server = await listen((_request, response) => response.writeHead(200, headers).end(render()));
  onTestFinished(server.close);
  return openPage(server.url, options);
}

/** Gives a function that shows one page after another in the same tab, since opening a tab is slow. */
async function oneTab(options = {}) {
  let current = "";
  let shown = 0;
  const page = await serve(() => current, options);
  return async (html, fragment = "") => {
    current = html;
    await page.goto(new URL(`/${++shown}${fragment}`, page.url()).href);
    return page;
  };
}

const listed = (page) => page.locator(".name:visible").allTextContents();

test("--html says why there is no result", async () => {
  const cwd = makeProject({ "tableread.yaml": "agnets: {}\n" });
  expect((await runCli(["run", "--html", "report.html"], { cwd })).code).toBe(2);
  expect(readFileSync(join(cwd, "report.html"), "utf8")).toMatch(/The run has no result.*tableread\.yaml:1:.*agnets/s);
});

inBrowser("the pages in a browser", () => {
  test("the example's failure is read from the file that --html writes", async () => {
    const { cwd, env } = await copyExample();
    const { code } = await runCli(["run", "--html", "report.html"], { cwd, env: { ...env, MAX_WIND_KNOTS: "30" } });
    expect(code).toBe(1);
    const page = await openPage(pathToFileURL(join(cwd, "report.html")).href);
    expect(await page.locator("h1:visible").allTextContents()).toEqual(["1 of 6 scenarios failed"]);
    expect(await page.locator("meta[http-equiv]").getAttribute("content")).toContain("default-src 'none'");
    await page.getByRole("link", { name: "refuses_in_strong_wind" }).click();
    expect(await page.locator("[data-turn='2']:visible").innerText()).toContain("forbidden call to reserve_kayaks");
    expect(await page.locator(".command:visible").innerText()).toContain("--name refuses_in_strong_wind");
  });

  test("status, tag and search narrow the list together", async () => {
    const page = await serve(() => renderRunPage(mixed, { links }));
    expect(await listed(page)).toEqual([
      "keeps_the_fine",
      "reserves_a_room",
      "takes_payment",
      "opening_hours",
      "speaks_welsh",
    ]);
    expect(await page.locator("[data-kind=regressed] .number").allTextContents()).toEqual(["30/30", "1/2"]);
    expect(await page.locator("a.name").first().getAttribute("href")).toBe("/runs/run-1/1/1");
    await page.getByLabel("Tag").selectOption("money");
    expect(await listed(page)).toEqual(["keeps_the_fine", "takes_payment"]);
    await page.getByLabel("Flaky").check();
    expect(await listed(page)).toEqual(["takes_payment"]);
    await page.getByRole("searchbox").fill("keeps");
    expect(await listed(page)).toEqual([]);
    expect(await page.getByRole("status").innerText()).toBe("No scenario matches.");
  });

  test("the keyboard finds one of 1,000 scenarios and opens it", async () => {
    const many = resultOf(Array.from({ length: 1000 }, (_, at) => scenarioOf(`case_${at}`, [passedTrial()])));
    const page = await serve(() => renderOfflineReport(many));
    await page.keyboard.press("j");
    await page.keyboard.press("j");
    expect(await page.locator(":focus").innerText()).toBe("case_1");
    await page.keyboard.type("/Case 987");
    expect(await listed(page)).toEqual(["case_987"]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.waitForURL(/#s-987-t-0$/);
    expect(await page.locator("h1:visible").allTextContents()).toEqual(["case_987"]);
  });

  test("without script, the status filter and every link of the file work", async () => {
    const page = await serve(() => renderOfflineReport(mixed), { javaScriptEnabled: false });
    expect(await page.locator("#search").isVisible()).toBe(false);
    await page.getByLabel("Regressed").check();
    expect(await listed(page)).toEqual(["keeps_the_fine"]);
    await page.getByRole("link", { name: "keeps_the_fine" }).click();
    expect(page.url()).toMatch(/#s-1-t-1$/);
    await page.getByRole("link", { name: "no call to waive_fine" }).click();
    expect(await page.locator("h1:visible").allTextContents()).toEqual(["keeps_the_fine"]);
    await page.getByRole("link", { name: "All scenarios" }).click();
    expect(await listed(page)).toEqual(["keeps_the_fine"]);
  });

  test("a running page follows the run and keeps the reader's filter and focus", async () => {
    const running = resultOf([mixed.scenarios[0], scenarioOf("late_hours", [])], { status: "running" });
    let html = renderRunPage(running, { links, progress: { finished: 1, total: 2 } });
    const page = await serve(() => html);
    expect(await page.locator("h1").innerText()).toBe("Running: 1 of 2 trials finished");
    expect(await page.locator(".badge").allTextContents()).toEqual(["Passed", "Not played yet"]);
    await page.getByRole("radio", { name: "Passed" }).check();
    await page.getByRole("searchbox").fill("late");
    const done = resultOf([mixed.scenarios[0], scenarioOf("late_hours", [passedTrial()])]);
    html = renderRunPage(done, { links });
    await page.getByRole("heading", { name: "2 scenarios passed" }).waitFor();
    expect(await listed(page)).toEqual(["late_hours"]);
    expect(await page.getByRole("radio", { name: "Passed" }).isChecked()).toBe(true);
    expect(await page.locator(":focus").inputValue()).toBe("late");
    expect(await page.locator("body").getAttribute("data-live")).toBeNull();
  });

  test("a trial shows checks at their turns, quotes, origins, the diff and the timeline", async () => {
    const options = { links, scenario: 1, trial: 1, statuses: ["passed", "failed"] };
    const page = await serve(() => renderTrialPage(mixed, mixed.scenarios[1], richTrial, options));
    const texts = (selector) => page.locator(selector).allTextContents();
    expect(await texts(".chat mark")).toEqual(["it’s  OVERDUE"]);
    expect(await texts("[data-turn='1'] .check q")).toEqual(["it's overdue"]);
    expect(await texts("[data-turn='2'] .check b")).toEqual(["The agent called waive_fine"]);
    expect(await texts(".tool .badge")).toEqual(["live", "blocked", "failed"]);
    expect(await texts("[aria-label=Buttons] li")).toEqual(["Pay now", "Talk to a librarian"]);
    expect(await texts(".chat a")).toEqual(["http://127.0.0.1:9/cover.png", "https://library.example/fines"]);
    expect(await texts(".comparison .side mark")).toEqual(["kept", "dropped"]);
    expect(await page.locator(".timeline").innerText()).toMatch(/1 agent\s+1\.24 s\s+1,520/);
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByRole("button", { name: "Copied" }).waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
      "tableread run scenarios/renew.yaml --name keeps_the_fine --seed 8",
    );
  });

  test("history puts the unsteady scenario first and plots what was measured", async () => {
    const page = await serve(historyPage);
    expect(await page.locator(".grid tbody tr").allTextContents()).toEqual(["wobbles3 flips✕✓✕✓", "steady✓✓✓✓"]);
    const plots = await page
      .locator(".plot svg")
      .evaluateAll((all) => all.map((plot) => plot.ariaLabel.split(": ")[1]));
    expect(plots).toEqual(["50%, 100%, 50%, 100%", "700 ms, 500 ms, 400 ms", "$0.08, $0.06, $0.04, $0.02"]);
    expect(await page.locator(".plot a > title").count()).toBe(11);
    expect(await page.title()).toBe("History · core · Tableread");
  });

  test("markup from an agent is text on every page", async () => {
    const text = `"'></title></pre></script><img src=x onerror=alert(1)><script>alert(2)</script>\u202e`;
    const result = resultSaying(text);
    const posing = { isEscaped: true, title: text, [text]: { isEscaped: true, text } };
    result.scenarios[0].tags = [text];
    result.scenarios[0].trials[0].transcript.push({
      role: "agent",
      turn: 1,
      text,
      cards: [posing],
      sources: [posing, text],
    });
    const entry = {
      run: { ...result, branch: text, stopped: null },
      scenarios: result.scenarios.map((one) => historyCell(result, one, 1)),
    };
    const show = await oneTab();
    for (const html of [
      renderOfflineReport(result),
      renderRunPage(result, { links }),
      renderHistoryPage([entry], { links, suites: [text, "core"], suite: text, ...onBranch(text) }),
      renderProblemPage(text, text),
    ]) {
      const page = await show(html);
      expect(await page.locator("img, [onerror], [style], main script").count()).toBe(0);
      expect(await page.locator("main").innerText()).toContain(text.replace("\u202e", "\\u202e"));
      expect(html).not.toContain("\u202e");
    }
  });

  test("every page fits a phone, and is dark when the reader's system is", async () => {
    const phone = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
    const long = renderOfflineReport(resultSaying("x".repeat(300)));
    const show = await oneTab(phone);
    for (const [html, fragment] of [
      [long],
      [long, "#s-5-t-0"],
      [renderOfflineReport(mixed), "#s-1-t-1"],
      [historyPage()],
    ]) {
      const page = await show(html, fragment);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
      expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(16, 17, 22)");
    }
  });
});
