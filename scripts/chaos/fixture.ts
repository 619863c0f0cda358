import type { RunResult } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { digest } from "../../core/util/digest.ts";
import { startHttpAgent } from "../../test/fakes/http-agent.ts";
import { apiError, judgeAnswer, type ModelFault, startModel } from "../../test/fakes/model.ts";
import { makeProject } from "../../test/support/project.ts";

const FAULT_RATE = 0.15;
/** A trial is not saved after one such answer, and is after two. So crashes meet trials of both kinds. */
const INPUT_TOKENS = 1500;
const FAULTS: Record<string, ModelFault> = {
  "429": apiError(429, "Slow down.", "rate_limit_exceeded", { "retry-after-ms": "20" }),
  "500": apiError(500, "The server had an error."),
  stall: { stall: true },
  "stall in the body": { stall: "body" },
  cut: { cut: true },
  "cut in the body": { cut: "body" },
};

const SCENARIOS = `
scenario: passes
trials: 2
script: [one, two, three]
assertions: [{ transcript_contains: "3: three" }]
---
scenario: fails
script: [four, five]
assertions: [{ transcript_contains: never said }]
---
scenario: judged
trials: 2
script: [six]
assertions: [{ rubric: The agent answers. }]
---
scenario: stateful
agent: counter
trials: 2
script: [seven, eight, nine]
assertions: [{ reply: heard 3 }]
`;

/** A number from 0 to 1 that follows from its arguments alone. */
export function draw(...names: unknown[]): number {
  return Number.parseInt(digest(JSON.stringify(names)).slice(0, 8), 16) / 2 ** 32;
}

/** One of `items`, chosen as `draw` chooses a number. */
export function pick<T>(items: T[], ...names: unknown[]): T {
  return items[Math.floor(draw(...names) * items.length)] as T;
}

export type Fixture = Awaited<ReturnType<typeof startFixture>>;

/** Counts an injected fault, by its name. */
export type Count = (event: string) => void;

/** What must not depend on the faults. */
export function outcomeOf({ status, verdict, scenarios }: RunResult) {
  const trialOf = (trial: TrialResult) => [
    trial.status,
    trial.error,
    ...trial.transcript.map((entry) => "text" in entry && entry.text),
  ];
  return {
    status,
    verdict,
    scenarios: scenarios.map(({ name, status, blocking, trials }) => [name, status, blocking, trials.map(trialOf)]),
  };
}

/** A project and its servers. With a seed the model has faults. `onRequest` gets the number of each request. */
export async function startFixture(seed: number | undefined, count: Count) {
  const fixture = { requests: 0, onRequest(_number: number) {} };
  const faulted = new Set<string>();
  const model = await startModel((request) => {
    fixture.onRequest(++fixture.requests);
    const asked = `${request.role} ${request.role === "agent" && request.lastUser}`;
    // One fault a step, since a fault that lasts is rightly an error.
    if (seed !== undefined && !faulted.has(asked) && draw(seed, "fault", fixture.requests) < FAULT_RATE) {
      const [kind, fault] = pick(Object.entries(FAULTS), seed, "kind", fixture.requests);
      faulted.add(asked);
      count(`model: ${kind}`);
      return fault;
    }
    if (request.role === "judge") return judgeAnswer(request);
    const text = `${request.messages.filter(({ role }) => role === "user").length}: ${request.lastUser}`;
    return { text, usage: { input: INPUT_TOKENS, output: 5 } };
  });
  // It counts for itself, so a turn that is sent twice in one conversation fails the scenario.
  const heard = new Map<string, number>();
  const counter = await startHttpAgent(({ conversation_id: id }) => {
    fixture.onRequest(++fixture.requests);
    heard.set(id, (heard.get(id) ?? 0) + 1);
    return { reply: `heard ${heard.get(id)}`, usage: { input_tokens: INPUT_TOKENS, output_tokens: 5 } };
  });
  const judge = { model: "m", base_url: model.url, timeout_seconds: 3 };
  const agents = {
    bot: { type: "openai", ...judge, prompt: "Be brief." },
    counter: { type: "http", url: counter.url },
  };
  const files = { "tableread.yaml": JSON.stringify({ agents, models: { judge } }), "scenarios/all.yaml": SCENARIOS };
  return Object.assign(fixture, {
    files,
    cwd: makeProject(files),
    close: () => Promise.all([model.close(), counter.close()]),
  });
}
