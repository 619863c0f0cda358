import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runCli } from "../../support/cli.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { startTeam } from "../../support/team.ts";

const QUESTIONS = Array.from({ length: 100 }, (_, n) => `What is rule ${n}?`);
const files = {
  "scenarios/faq.yaml": `scenario: faq
dataset: faq.csv
min_dataset_pass_rate: 0.9
script: ["{{question}}"]
assertions:
  - transcript_contains: "{{expected}}"
`,
  "scenarios/faq.csv": `Question,Expected\r\n${QUESTIONS.map((question, n) => `${question},rule ${n}\r\n`).join("")}`,
};
/** Words every answer anew, and gets the first `wrong` rows wrong. */
const answering =
  (wrong) =>
  ({ message }) => {
    const n = QUESTIONS.indexOf(message);
    return { reply: `${n < wrong ? "I do not know." : `It is rule ${n}.`} ${crypto.randomUUID()}` };
  };
const NO_TOP_UPS = { gate: { top_up_trials: 0 } };

test("the Action shows a dataset as one line, and annotates the rows that fail", async () => {
  const team = await startTeam({ files, config: NO_TOP_UPS });
  await team.push(answering(0));
  const green = await team.pull(answering(0));
  expect(green.comment).toContain("100 rows passed.");
  expect(green.comment).not.toContain("What is rule");

  const red = await team.pull(answering(30));
  expect(red.result.verdict).toBe("failed");
  expect(red.comment).toContain("Its pass rate is 70% (100% on main), under the 90% that it needs.");
  expect(red.comment).toMatch(/\[`faq\[What is rule 29\?\]`\]\(\S+scenarios\/faq\.csv\S*#L31\)/);
  expect(
    red.comment
      .replace(/<details>.*?<\/details>/gs, "")
      .split("\n")
      .filter(Boolean).length,
  ).toBeLessThan(35);
  const { annotations } = team.github.checks.at(-1);
  expect(annotations.map(({ path, start_line }) => `${path}:${start_line}`)).toEqual(
    Array.from({ length: 30 }, (_, n) => `scenarios/faq.csv:${n + 2}`),
  );
});

test("the command groups rows in each report, and reruns, imports and regrades them", async () => {
  const team = await startTeam({ files, config: NO_TOP_UPS });
  const green = await team.cli([], answering(0));
  expect(green.stdout).toContain("PASS faq: 100 rows passed.\n");
  expect((green.stdout + green.stderr).split("\n").length).toBeLessThan(12);

  const junit = join(makeProject(), "junit.xml");
  const red = await team.cli(["--junit", junit], answering(30));
  expect(red.stdout).toContain("FAIL 30 rows of faq: each fails transcript_contains: for example, the agent did not");
  expect(red.stdout.match(/^FAIL faq\[/gm)).toHaveLength(1);
  expect(red.stdout).toMatch(/row: +scenarios\/faq.csv:2\n/);
  expect(red.stdout).toContain("rerun: tableread run scenarios/faq.yaml --name 'faq[What is rule 0?]'\n");
  expect(red.stdout).toContain("rerun: tableread run scenarios/faq.yaml --name faq\n");
  expect(readFileSync(junit, "utf8")).toMatch(/<testsuite name="faq" .* tests="100" failures="30"/);
  expect(readFileSync(junit, "utf8")).toMatch(/name="faq\[What is rule 29\?\]" .* file="scenarios\/faq.csv" line="31"/);

  const one = await team.cli(["scenarios/faq.yaml", "--name", "faq[What is rule 0?]"], answering(1));
  expect(one.result).toMatchObject({ verdict: "failed", failed: 1, passed: 0 });

  const replay = await runCli(["import", "--print"], { cwd: team.workspace });
  expect(parse(replay.stdout)).toMatchObject({ assertions: [{ transcript_contains: "rule 0" }] });
  expect(parse(replay.stdout).fixtures.variables).toEqual({ question: "What is rule 0?" });

  const corrected = files["scenarios/faq.csv"].replace(/,rule [12]?\d\r/g, ",do not know\r");
  writeFiles(team.workspace, { "scenarios/faq.csv": corrected });
  expect((await team.command(["regrade", red.result.run_id])).result).toMatchObject({ verdict: "passed", passed: 100 });
});
