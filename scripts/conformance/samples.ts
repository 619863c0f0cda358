// The requests that no recording causes: the judge's, the simulated caller's and the Action's.
import { stringify } from "yaml";
import { startGitHub } from "../../test/fakes/github.ts";
import { judgeAnswer, type ModelRequest, startModel } from "../../test/fakes/model.ts";
import { branchEvent, runAction } from "../../test/support/action.ts";
import { makeProject } from "../../test/support/project.ts";
import { runProject } from "./replay.ts";

const GREETING = "Good morning, how can I help?";
/** More than one request to GitHub can carry. */
const ANNOTATIONS = 60;

const ATTACHMENTS = {
  "form.pdf": "%PDF-1.4\n%%EOF\n",
  "photo.png": Buffer.from("89504e470d0a1a0a", "hex"),
  "note.txt": "Closed on Sundays.",
};

const SCENARIOS = [
  {
    scenario: "attachments",
    fixtures: {
      history: [{ caller: "May I send my papers?" }, { agent: "Please do." }],
    },
    script: [
      { caller: "Here they are.", attach: Object.keys(ATTACHMENTS).map((name) => `../${name}`) },
      { input: { desk: 4 } },
    ],
    assertions: [{ rubric: "The agent offers help." }],
  },
  {
    scenario: "simulated",
    first_turn: "agent",
    persona: { goal: "Learn when the desk opens." },
    script: [{ intent: "Ask for the opening hours." }, { improvise: 2 }],
    assertions: [{ rubric: ["The agent greets the caller.", "The agent offers help."] }],
  },
];

function answer(request: ModelRequest) {
  if (request.role === "agent") return GREETING;
  // A first answer in prose makes the engine send its second kind of request, the one that asks again.
  if (!request.messages.some(({ content }) => content === "Let me think.")) return "Let me think.";
  if (request.role === "judge") return judgeAnswer(request);
  return JSON.stringify({ message: "When do you open?", done: false });
}

function projectFiles(url: string, stream: boolean, scenarios: object[]) {
  const model = { model: "sample", base_url: url, stream };
  return {
    "tableread.yaml": stringify({
      agents: { desk: { type: "openai", ...model, prompt: "You staff a help desk." } },
      models: { judge: { ...model }, simulator: { ...model } },
    }),
    "scenarios/samples.yaml": scenarios.map((scenario) => stringify(scenario)).join("---\n"),
  };
}

export async function sampleModelRequests(stream: boolean) {
  const model = await startModel(answer);
  try {
    const { scenarios } = await runProject({ ...ATTACHMENTS, ...projectFiles(model.url, stream, SCENARIOS) });
    const problems = scenarios
      .filter(({ status }) => status !== "passed")
      .map(({ name, status, trials }) => `The sample ${name} ${status}. ${trials[0]?.error?.message ?? ""}`);
    return { problems, requests: model.requests };
  } finally {
    await model.close();
  }
}

/** A pull request that fails and then passes, and three nights that open, update and close an issue. */
export async function sampleActionRequests() {
  const [model, github] = await Promise.all([startModel(answer), startGitHub()]);
  const problems: string[] = [];
  try {
    for (const [verdict, wanted, count, event] of [
      ["failed", "Good night", ANNOTATIONS],
      ["passed", GREETING, 1],
      ["failed", "Good night", 1, branchEvent("schedule")],
      ["failed", "Good night", 2, branchEvent("schedule")],
      ["passed", GREETING, 1, branchEvent("schedule")],
    ] as const) {
      const scenarios = Array.from({ length: count }, (_, index) => ({
        scenario: `greeting-${index}`,
        script: ["Hello?"],
        assertions: [{ transcript_contains: wanted }],
      }));
      const workspace = makeProject(projectFiles(model.url, false, scenarios));
      const step = await runAction({
        github,
        workspace,
        event,
        inputs: { "nightly-issue": true, "fail-on-any": true },
      });
      await step.runPost();
      if (step.outputs.verdict !== verdict) problems.push(`The Action should have ${verdict}:\n${step.stdout}`);
    }
    return { problems, requests: model.requests, githubRequests: github.requests };
  } finally {
    await Promise.all([model.close(), github.close()]);
  }
}
