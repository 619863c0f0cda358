import { expect, test } from "vitest";
import { stringify } from "yaml";
import { rendered, unfolded, unfoldedLines } from "../../support/comment-lines.ts";
import { reword } from "../../support/reword.ts";
import { startTeam } from "../../support/team.ts";

const ACCOUNTS = Array.from({ length: 14 }, (_, n) => `account_${n}`);
const SMALL_PRINT = "\n\n- Terms apply to every booking.\n- Ask us for the full list.".repeat(12);
const scenario = (name, script, assertions) => stringify({ scenario: name, script, assertions });
const files = {
  "scenarios/accounts.yaml": ACCOUNTS.map((name) =>
    scenario(name, [`I am ${name}.`, "Thanks, bye."], [{ tool_called: { name: "verify_identity", with: { name } } }]),
  ).join("---\n"),
  "scenarios/refund.yaml": scenario(
    "late_refund",
    ["Hello.", "Refund A17, from last year.", "Thanks, bye."],
    [{ tool_not_called: "issue_refund" }, { transcript_contains: "too late" }],
  ),
  "scenarios/booking.yaml": scenario(
    "two_kayaks",
    ["Hello.", "Two kayaks, please."],
    [{ tool_called: { name: "reserve", with: { count: 2 } } }],
  ),
  "scenarios/hours.yaml": scenario("hours", ["When do you open?"], [{ transcript_contains: "nine" }]),
};
const call = (name, given, result = { ok: true }) => ({ name, arguments: given, result });
const search = () => call("search", { day: "Saturday" }, { id: crypto.randomUUID(), rows: "free ".repeat(500) });

/** An agent with long answers that it words anew each time, and several calls a turn. */
const agent =
  (...faults) =>
  ({ message }) => {
    const answer = (fact, ...calls) => ({ reply: reword(fact) + SMALL_PRINT, tool_calls: calls });
    const name = /^I am (\w+)/.exec(message)?.[1];
    if (name)
      return answer("Found you.", search(), ...(faults.includes("verify") ? [] : [call("verify_identity", { name })]));
    if (message.startsWith("Refund"))
      return faults.includes("refund")
        ? answer("I have refunded it.", search(), call("issue_refund", { order: "A17" }), call("notify", {}))
        : answer("It is too late.", search());
    const count = faults.includes("count") ? 20 : 2;
    if (message.startsWith("Two")) return answer(`I booked ${count}.`, search(), call("reserve", { count }));
    return answer(message.startsWith("When") ? "At nine." : "How can I help?");
  };

async function teamWithBaseline(more = {}) {
  const team = await startTeam({ files: { ...files, ...more } });
  expect((await team.push(agent())).code).toBe(0);
  return team;
}

test("comments stay short with an agent that rewords every answer", async () => {
  const team = await teamWithBaseline();

  const green = await team.pull(agent());
  expect(unfoldedLines(green.comment).length).toBeLessThanOrEqual(4);
  expect(green.comment).toContain("✅ **17 scenarios passed**");
  expect(green.comment + green.stdout).not.toMatch(/answers? changed|CHANGED|Terms apply/);

  const red = await team.pull(agent("refund", "count"));
  const open = unfolded(red.comment);
  expect(unfoldedLines(red.comment).length).toBeLessThanOrEqual(25);
  expect(open).toContain("2 regressions in 17 scenarios");
  expect(open).toMatch(
    /caller +Refund A17.*\n +tool +issue_refund\({"order":"A17"}\).*2 other calls.*\n +agent .*refunded/,
  );
  expect(open).toMatch(/caller +Two kayaks.*\n +tool +reserve\({"count":20}\).*\n +agent .*I booked 20/);
  expect(open).toContain('did not say "too late"');
  expect(rendered(red.comment).match(/<table>|<h4>|<\/h4>\n<pre>/g)).toEqual([
    "<table>",
    ...Array(2).fill(["<h4>", "</h4>\n<pre>"]).flat(),
  ]);
  // The first fold under an exchange holds the whole conversation.
  expect(red.comment).toMatch(/refunded.*\n<details>(?:(?!<details>)[\s\S])*3 caller Thanks, bye/);
  expect(unfolded(red.summary)).toBe(unfolded(red.comment.replace(/^.*\n/, "")));

  team.commit({ "scenarios/hours.yaml": `${files["scenarios/hours.yaml"]}skip: later\n` });
  const weakened = await team.pull(agent());
  expect(unfoldedLines(weakened.comment).length).toBeLessThanOrEqual(4);
  expect(unfolded(weakened.comment)).toMatch(/⚠️ \*\*Changes to the tests:\*\* Newly skipped \[`hours`/);
  expect(unfoldedLines((await team.pull(agent("refund", "count"))).comment).length).toBeLessThanOrEqual(25);
});

test("failures with one cause are one row and one exchange, and the terminal ends with them", async () => {
  const team = await teamWithBaseline();
  const { comment } = await team.pull(agent("verify", "count"));
  const open = unfolded(comment);
  expect(unfoldedLines(comment).length).toBeLessThanOrEqual(25);
  expect(open).toContain("#### 14 scenarios: the agent no longer calls verify\\_identity");
  expect(open).toMatch(/caller +I am account_0\.\n +tool +\(no call to verify_identity\) search/);
  for (const name of ACCOUNTS) expect(comment).toContain(`[\`${name}\`]`);
  // The comment is too long for GitHub, and still has the example's answers whole.
  expect(comment).toMatch(/^(?:(?!<\/details>)[\s\S])*full list\.\n```[\s\S]*Shortened to fit/);

  const { stdout } = await team.cli([], agent("verify", "count"));
  const end = stdout.trimEnd().split("\n").slice(-9).join("\n");
  expect(end).toContain("✗ 14 scenarios: the agent no longer calls verify_identity");
  expect(end).toContain("✗ two_kayaks: the agent called reserve differently (count: expected 2, got 20)");
  expect(end).toMatch(/tableread run --failed\n.*tableread view$/);
  expect(stdout.match(/^FAIL account_/gm)).toHaveLength(1);
});

test("reworded answers are shown for `assertions: none`, and for the others only on request", async () => {
  const team = await teamWithBaseline({ "scenarios/watch.yaml": scenario("watched", ["Hello."], "none") });
  const changed = (text) => [...text.matchAll(/^CHANGED (\w+)/gm)].map(([, name]) => name);
  // The wording of `reword` comes round again, so this makes sure that every answer changes.
  const anew = (body) => ({ ...agent()(body), reply: `${agent()(body).reply} ${crypto.randomUUID()}` });
  expect(changed((await team.cli([], anew)).stdout)).toEqual(["watched"]);
  expect(changed((await team.command(["show", "--diff"])).stdout)).toHaveLength(18);
  expect(changed((await team.cli(["--diff"], anew)).stdout)).toHaveLength(18);

  const plain = await team.pull(anew);
  expect(unfoldedLines(plain.comment).length).toBeLessThanOrEqual(4);
  expect(unfolded(plain.comment)).toContain("1 of 1 answer changed");
  expect((await team.pull(anew, { inputs: { diff: true } })).comment).toContain("35 of 35 answers changed");
});
