import { startGemini } from "../fakes/gemini.ts";
import { startModel } from "../fakes/model.ts";
import { startModelAgent } from "../fakes/model-agent.ts";
import { play, serving } from "./hosts.ts";

/**
 * A model that does as the caller says: `call find_order A1 and opening_hours` makes those calls at once, and
 * `then` goes on with more after their results. It ends by quoting every result in the conversation.
 */
export function obedient({ lastUser, messages }, extra = {}) {
  const steps = /call (.*)/.exec(lastUser)?.[1].split(" then ") ?? [];
  const thisTurn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const step = steps[thisTurn.filter(({ role }, at) => role === "tool" && thisTurn[at - 1].role !== "tool").length];
  if (!step) {
    const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    return { text: `Results: ${results.join(" ") || "none"}`, reasoning: extra.reasoning };
  }
  const toolCalls = step.split(" and ").map((call) => {
    const [name, order] = call.split(" ");
    return { name, arguments: order ? { order } : {} };
  });
  return { toolCalls, ...extra };
}

export const MOCKS = {
  find_order: { returns: { found: "{{args.order}}" } },
  issue_refund: { sequence: [{ returns: { refund: "first" } }, { returns: { refund: "second" } }] },
};

/** Starts a model and an agent, and returns them with a function that plays scenarios against them. */
export async function gatewayRig({ respond = obedient, modelOptions, ...options } = {}, host = { play }) {
  const model = await serving(options.api === "gemini" ? startGemini(respond) : startModel(respond, modelOptions));
  const agent = await serving(startModelAgent(model, options));
  const filesOf = (scenarios, { agent: keys, config } = {}) => ({
    "tableread.yaml": JSON.stringify({ agents: { bot: { ...agent.config, ...keys } }, ...config }),
    "scenarios/all.yaml": [scenarios]
      .flat()
      .map((scenario, index) => ({
        scenario: `s${index}`,
        fixtures: { tools: MOCKS },
        assertions: "none",
        ...scenario,
      }))
      .map((scenario) => JSON.stringify(scenario))
      .join("\n---\n"),
  });
  async function run(scenarios, { agent, config, ...more } = {}) {
    const result = await host.play(filesOf(scenarios, { agent, config }), { failOnAny: true, ...more });
    const trials = result.scenarios.flatMap((scenario) => scenario.trials);
    return { result, trials, trial: trials[0] };
  }
  return { model, agent, filesOf, run };
}

export const repliesOf = ({ transcript }) => transcript.filter(({ role }) => role === "agent").map(({ text }) => text);

export const callsOf = ({ transcript }) =>
  transcript.filter(({ role }) => role === "tool").map(({ name, origin }) => `${name} ${origin}`);
