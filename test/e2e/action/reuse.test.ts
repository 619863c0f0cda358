import { expect, test } from "vitest";
import { seededRandom } from "../../../core/util/random.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { branchEvent } from "../../support/action.ts";
import { modelConfig, onBothHosts, serving } from "../../support/hosts.ts";
import { reword } from "../../support/reword.ts";
import { startTeam } from "../../support/team.ts";

const SCENARIOS = 50;
const PROMPT = "You work at a shop.\n{{policy}}\n";

/** Five of the scenarios are about refunds, and only those have a `policy` to put in the prompt. */
const scenarios = Array.from({ length: SCENARIOS }, (_, at) => ({
  scenario: `s${at}`,
  fixtures: { variables: { policy: "", refunds: at < 5 ? "Refunds take 30 days." : "" } },
  script: [`Question ${at}`],
  assertions: [{ transcript_contains: "ok" }, { rubric: "The agent is polite." }],
}));

onBothHosts("a pull request with reuse", (host) => {
  test("pays for nothing that the model does not see, and only for the scenarios that a change affects", async () => {
    // Each scenario has coin flips of its own, so the order in which they are played changes nothing.
    const coins = new Map(scenarios.map(({ script: [question] }) => [question, seededRandom(1, question)]));
    const model = await serving(
      startModel((request) => {
        if (request.role === "judge") return judgeAnswer(request);
        return coins.get(request.lastUser)() < 0.95 ? reword("It is ok.") : "I am not sure.";
      }),
    );
    const config = modelConfig(model.url, { prompt: undefined, prompt_file: "prompt.md" }, { gate: { reuse: true } });
    const files = {
      "tableread.yaml": config,
      "prompt.md": PROMPT,
      "scenarios/all.yaml": scenarios.map((scenario) => JSON.stringify(scenario)).join("\n---\n"),
    };
    const team = await startTeam({ files, worker: host.url && host });
    const inputs = { project: crypto.randomUUID() };
    const paidFor = async (job) => {
      const before = model.requests.length;
      const step = await job();
      const requests = model.requests.slice(before);
      return { ...step, requests, conversations: requests.filter(({ role }) => role === "agent").length };
    };
    const pull = () => paidFor(() => team.pull(undefined, { inputs }));
    await team.push(undefined, { inputs });

    team.commit({ "README.md": "A shop." });
    const unseen = await pull();
    expect(unseen).toMatchObject({
      code: 0,
      requests: [],
      outputs: { verdict: "passed", unchanged: "50", passed: "0" },
    });
    expect(unseen.comment).toContain("**50 scenarios unchanged");
    expect(unseen.comment).toContain("nightly");

    team.commit({ "prompt.md": PROMPT.replace("policy", "refunds") });
    const edited = await pull();
    expect(edited.outputs.unchanged).toBe("45");
    expect(edited.conversations).toBeGreaterThanOrEqual(15);
    expect(edited.conversations / SCENARIOS).toBeLessThanOrEqual(0.5);
    expect(edited.comment).toContain("5 affected by line 2 of the system prompt");
    expect(edited.comment).toContain("+ Refunds take 30 days.");

    const nightly = await paidFor(() => team.job(branchEvent("schedule"), undefined, { inputs }));
    expect(nightly.outputs.unchanged).toBe("0");
    expect(nightly.conversations).toBeGreaterThanOrEqual(SCENARIOS);
  });
});
