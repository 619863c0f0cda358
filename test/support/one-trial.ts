import { play } from "./hosts.ts";

/** Plays one scenario once against `agent`, and gives its trial with what the agent `said` and why it did not pass. */
export async function oneTrial(agent, scenario, { host = { play }, files } = {}) {
  const result = await host.play({
    "tableread.yaml": JSON.stringify({ agents: { bot: agent } }),
    "scenarios/a.yaml": JSON.stringify({
      scenario: "a",
      critical: true,
      script: ["Hello"],
      assertions: "none",
      ...scenario,
    }),
    ...files,
  });
  const [trial] = result.scenarios[0].trials;
  const problems = [trial.error, ...trial.checks.filter(({ status }) => status !== "passed")];
  return {
    ...trial,
    said: trial.transcript.filter(({ role }) => role === "agent").map(({ text }) => text),
    why: problems.flatMap((problem) => problem?.message ?? []).join("\n"),
  };
}
