import { startHttpAgent } from "../fakes/http-agent.ts";
import { httpConfig, play, serving } from "./hosts.ts";

/** A scenario file with one scenario for each entry, named by its key. Each says "hello" unless it has a script. */
export function scenariosOf(byName) {
  return JSON.stringify(Object.entries(byName).map(([scenario, keys]) => ({ scenario, script: ["hello"], ...keys })));
}

/** Plays each scenario once, and gives its trial by name. */
export async function playOnce(files, { host = { play }, ...options } = {}) {
  const result = await host.play(files, { failOnAny: true, topUp: false, ...options });
  return Object.fromEntries(result.scenarios.map(({ name, trials }) => [name, trials[0]]));
}

/** A project whose HTTP agent gives `answer`, with a scenario for each named export of `source`. */
export async function checksProject(source, names, answer = () => ({ reply: "It is £40.", tool_calls: [] })) {
  const agent = await serving(startHttpAgent(answer));
  const scenarios = names.map((name) => [name, { assertions: [{ check: `./checks.ts#${name}` }] }]);
  return {
    "tableread.yaml": httpConfig(agent.url),
    "scenarios/checks.ts": source,
    "scenarios/all.yaml": scenariosOf(Object.fromEntries(scenarios)),
  };
}

/** A config whose agent is `agent.ts`. */
export function moduleConfig(more = {}, rest = {}) {
  return JSON.stringify({ agents: { bot: { type: "module", module: "./agent.ts", ...more } }, ...rest });
}

export const statusesOf = (trials) =>
  Object.fromEntries(Object.entries(trials).map(([name, { status }]) => [name, status]));

/** The names that a source exports, in order. */
export const exportsOf = (source) =>
  [...source.matchAll(/export (?:const|(?:async )?function\*?) (\w+)/g)].map(([, name]) => name);
