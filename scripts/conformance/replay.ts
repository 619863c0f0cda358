import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { runResult, type ScenarioResult } from "../../core/types/run.ts";
import { apiError, type ModelRequest, startModel } from "../../test/fakes/model.ts";
import { runCli } from "../../test/support/cli.ts";
import { makeProject } from "../../test/support/project.ts";
import { type Conversation, isFailure, type RecordingSet } from "./recordings.ts";
import { mockedResults, scenarioOf, type ToolRoles } from "./scenario.ts";

/** Plays every recording of a set through the built CLI, and says where our verdict is not the recorded one. */
export async function replay(set: RecordingSet, tools: ToolRoles, stream: boolean) {
  const conversations = new Map(set.recordings.map(({ conversation }) => [conversation.name, conversation]));
  const finished = new Set<Conversation>();
  const model = await startModel((request) => {
    const conversation = conversations.get(request.system.split("\n", 1)[0] as string);
    if (!conversation) return apiError(400, "The prompt names no recording.");
    const drift = driftOf(request, conversation, tools);
    if (drift) return apiError(400, drift);
    const [next, ...rest] = conversation.messages.slice(request.messages.length);
    if (next?.role !== "assistant") return apiError(400, "The recording has no answer here: it may be cut off.");
    if (!rest.some(({ role }) => role === "assistant")) finished.add(conversation);
    return {
      text: next.content || undefined,
      toolCalls: next.tool_calls?.map((call) => ({ id: call.id, ...call.function })),
    };
  });
  try {
    const { scenarios } = await runProject(filesOf(set, tools, { base_url: model.url, stream }));
    const disagreements = set.recordings.flatMap(({ id, passed, conversation }) => {
      const result = scenarios.find(({ name }) => name === conversation.name);
      const reason = disagreementOf(result, passed, finished.has(conversation));
      return reason ? [`${id}: ${reason}`] : [];
    });
    return { disagreements, requests: model.requests };
  } finally {
    await model.close();
  }
}

/** Runs a project's suite with the built CLI. A failure gets no extra trials, since a replay always ends alike. */
export async function runProject(files: Record<string, string | Uint8Array>) {
  const cwd = makeProject(files);
  const { stdout, stderr } = await runCli(["run", "--fail-on-any", "--json", "result.json"], { cwd });
  try {
    return runResult.parse(JSON.parse(readFileSync(join(cwd, "result.json"), "utf8")));
  } catch (cause) {
    throw new Error(`The run gave no result:\n${`${stdout}${stderr}`.slice(0, 4000)}`, { cause });
  }
}

function filesOf(set: RecordingSet, tools: ToolRoles, connection: object) {
  const agent = {
    type: "openai",
    model: "recorded",
    ...connection,
    prompt: "{{recording}}\n{{instructions}}",
    tools_file: "tools.json",
    signals: Object.fromEntries(tools.ending.map((name) => [name, { end: true }])),
  };
  const scenarios = set.recordings.map(({ conversation }) => [
    `scenarios/${conversation.name}.yaml`,
    stringify(scenarioOf(conversation, tools)),
  ]);
  return {
    "tableread.yaml": stringify({ agents: { recorded: agent } }),
    "tools.json": JSON.stringify(set.tools),
    ...Object.fromEntries(scenarios),
  };
}

/** A verdict counts only if the model was shown what the recorded one saw. */
function driftOf(request: ModelRequest, { messages }: Conversation, tools: ToolRoles): string | undefined {
  const mocked = mockedResults(messages, tools);
  const index = request.messages.findIndex((sent, position) => {
    const recorded = messages[position];
    if (recorded?.role !== sent.role) return true;
    if (recorded.role !== "tool") return sent.content.trim() !== recorded.content.trim();
    const result = isFailure(recorded) ? JSON.stringify({ error: recorded.content }) : recorded.content;
    return mocked.has(recorded) && sent.content !== result;
  });
  return index < 0 ? undefined : `Message ${index + 1} is not the recorded one: ${request.messages[index]?.content}`;
}

function disagreementOf(result: ScenarioResult | undefined, passed: boolean, finished: boolean): string | undefined {
  const trial = result?.trials[0];
  if (!trial) return "it was not played";
  if (trial.status === "errored") return `it errored: ${trial.error?.message}`;
  if (!finished) return `it ended (${trial.ended_by}) before the recording did`;
  if ((trial.status === "passed") === passed) return undefined;
  const reasons = trial.checks.filter(({ status }) => status === "failed").map(({ message }) => ` ${message}`);
  return `it ${trial.status} here, but ${passed ? "passed" : "failed"} in the recording.${reasons.join("")}`;
}
