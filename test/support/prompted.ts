import { startModel } from "../fakes/model.ts";
import { serving } from "./hosts.ts";
import { makeProject } from "./project.ts";

export const PROMPT = "Sell tea.\r\nOffer mint.\r\n";
export const EDIT = { find: "mint", replace: "jasmine" };

/** An agent that recites its prompt, which passes `mint` and `tea` and fails `jasmine`. `answers` are the judge's. */
export async function promptedProject(answers = [{ reason: "It never offers jasmine.", edits: [EDIT] }]) {
  const asked = [];
  const model = await serving(
    startModel((request) => {
      if (request.model === "agent") return request.lastUser === "hang" ? { stall: true } : request.system;
      asked.push(request);
      return JSON.stringify(answers[asked.length - 1] ?? answers.at(-1));
    }),
  );
  const config = `# The shop
agents:
  shop:
    type:   openai
    model: agent
    base_url: ${model.url}
    api_key: \${SHOP}
    prompt_file: prompt.md   # live
models: { judge: { model: judge, base_url: "${model.url}" } }
gate: { max_trials: 1 }
`.replaceAll("\n", "\r\n");
  const scenarios = ["mint", "tea", "jasmine"].map(
    (word) => `scenario: ${word}\nscript: [Hi]\nassertions: [{ transcript_contains: ${word} }]\n`,
  );
  const cwd = makeProject({
    "tableread.yaml": config,
    ".env": "SHOP=the-shops-own-secret\n",
    "prompt.md": PROMPT,
    "scenarios/a.yaml": scenarios.join("---\n"),
  });
  return { cwd, config, asked, model };
}
