import { startHttpAgent } from "../fakes/http-agent.ts";
import { httpConfig, serving } from "./hosts.ts";
import { makeProject } from "./project.ts";
import { reword } from "./reword.ts";

/** A scenario that says its own name, and expects to hear `word`. */
export function asks(name: string, word = "open", more = ""): string {
  return `scenario: ${JSON.stringify(name)}\nscript: [${JSON.stringify(name)}]\nassertions: [{ transcript_contains: ${word} }]\n${more}`;
}

export const together = (...scenarios: string[]) => scenarios.join("---\n");

/**
 * A project whose agent says "open" in new words each time, or "shut" to a message in `broken`. `before` is awaited
 * first, and may give another answer. `asked()` gives the distinct messages since it was last called.
 */
export async function deskProject(files: Record<string, string>, config = {}, agentKeys = {}) {
  const broken = new Set<string>();
  const desk = { before: (_message: string): unknown => undefined };
  const agent = await serving(
    startHttpAgent(
      async ({ message }) =>
        (await desk.before(message)) ?? { reply: reword(`We are ${broken.has(message) ? "shut" : "open"}.`) },
    ),
  );
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url, agentKeys, config), ...files });
  const asked = () => [...new Set(agent.requests.splice(0).map(({ message }) => message))].sort();
  return Object.assign(desk, { cwd, agent, broken, asked });
}
