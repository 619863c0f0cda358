import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { judgeAnswer, startModel } from "../fakes/model.ts";
import { serving } from "./hosts.ts";
import { makeProject } from "./project.ts";
import { reword } from "./reword.ts";

export const PROMPT = "You work at a shop.\nBe brief.\nRefunds take 30 days.";

/** An agent that looks an order up and words every answer anew, a caller who asks twice, and a judge. */
export function shopAnswers(request) {
  const { role, lastUser, toolResults } = request;
  if (role === "judge") return judgeAnswer(request);
  if (role === "simulator") {
    const { conversation } = JSON.parse(lastUser);
    return JSON.stringify({ message: reword("Where is my order?"), done: conversation.length > 0 });
  }
  if (lastUser.includes("order") && toolResults.length === 0)
    return { toolCalls: [{ name: "find_order", arguments: { order: "A1" } }] };
  return reword("It is ok.");
}

export const scenarioFile = (scenarios) =>
  scenarios
    .map((scenario, index) => ({
      scenario: `s${index}`,
      script: [`Where is order ${index}?`],
      fixtures: { tools: { find_order: { returns: { status: "sent" } } } },
      assertions: [{ transcript_contains: "ok" }],
      ...scenario,
    }))
    .map((scenario) => JSON.stringify(scenario))
    .join("\n---\n");

/**
 * A project with reuse on, whose history lasts from run to run. `base` and `pull` each take what differs from the
 * project as it was given, and return the result with the `requests` that the run sent to the model.
 */
export async function reuseRig(host, { scenarios = [{}], respond = shopAnswers, model: given, ...project } = {}) {
  const model = given ?? (await serving(startModel(respond)));
  const cwd = makeProject({ "scenarios/all.yaml": "" });
  const connection = host.connection();
  const endpoint = { model: "m", base_url: model.url };
  const promptAgent = { type: "openai", ...endpoint, prompt: PROMPT, tools: [{ name: "find_order" }] };

  async function run(place, { agent, gate, config, scenarios: changed, ...options } = {}) {
    const settings = {
      agents: { bot: { ...(project.service ?? promptAgent), ...project.agent, ...agent } },
      models: { simulator: endpoint, judge: endpoint },
      gate: { reuse: true, top_up_trials: 0, ...project.gate, ...gate },
      ...config,
    };
    writeFileSync(join(cwd, "tableread.yaml"), JSON.stringify(settings));
    writeFileSync(join(cwd, "scenarios/all.yaml"), scenarioFile(changed ?? scenarios));
    const before = model.requests.length;
    const result = await host.play(cwd, { ...connection, env: project.env, ...place, ...options });
    return {
      ...result,
      requests: model.requests.slice(before),
      statuses: result.scenarios.map(({ status }) => status),
    };
  }
  return {
    ...{ model, cwd, connection },
    base: (changes) => run({ branch: "main" }, changes),
    pull: (changes) => run({ branch: "change", base: "main" }, changes),
  };
}
