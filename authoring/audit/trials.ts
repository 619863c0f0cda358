import type { Place } from "../../client/options.ts";
import type { PreparedSuite } from "../../client/prepare.ts";
import { httpAgent } from "../../core/agents/http/index.ts";
import { planModel } from "../../core/config/models.ts";
import type { Io } from "../../core/net/io.ts";
import { modelNeeds, type Plan, type Scenario } from "../../core/play/plan.ts";
import { resultOf } from "../../core/play/result.ts";
import { newTrialState, type Trial } from "../../core/play/state.ts";
import { runTrial } from "../../core/play/trial.ts";
import { capability } from "../../core/types/trial.ts";
import { Secrets } from "../../core/util/secrets.ts";
import { ProjectConfig } from "../project-config.ts";

export interface AuditedScenario {
  name: string;
  file: string;
  line: number;
  /** `vacuous` passed against the idle agent, and `sound` failed against it. */
  status: "vacuous" | "sound" | "not_audited" | "skipped";
  reason?: string;
}

type Finding = Pick<AuditedScenario, "status" | "reason">;
type Role = keyof ReturnType<typeof modelNeeds>;

const ROLES: Role[] = ["simulator", "judge"];
const AT_A_TIME = 4;
/** Answered in this process: no request for it is ever sent. */
const IDLE_URL = "http://idle-agent.invalid/";
/** They share no word, so that a scenario which happens to forbid one of them gets another. */
const IDLE_REPLIES = ["That is good of you to mention.", "Duly heard, many thanks!", "Hm…"];

/** Plays each scenario against an agent that is polite and does nothing. */
export async function playIdle(prepared: PreparedSuite, place: Place, local: Io): Promise<AuditedScenario[]> {
  const { scenarios, plan } = prepared.compiled;
  const { models, unavailable, secrets } = modelsOf(prepared, place);
  const idle = { config: httpAgent.schema.parse({ type: "http", url: IDLE_URL, reports: capability.options }) };

  async function examine(scenario: Scenario): Promise<Finding> {
    if (scenario.skip !== undefined) return { status: "skipped", reason: scenario.skip || undefined };
    const needs = ROLES.filter((role) => modelNeeds(scenario)[role]);
    const reason = needs.map((role) => unavailable[role]).find(Boolean);
    if (reason) return { status: "not_audited", reason };
    for (const reply of IDLE_REPLIES) {
      const { status, error, checks } = await play(scenario, withIdleAgent(local, reply));
      if (error) return { status: "not_audited", reason: error.message };
      if (status === "passed")
        return { status: "vacuous", reason: scenario.onlyAnswers && "It says `assertions: none`." };
      if (checks.some((check) => check.status === "failed" && check.assertion !== "transcript_excludes")) break;
    }
    return { status: "sound" };
  }

  async function play(scenario: Scenario, io: Io) {
    const idlePlan = { agents: { [scenario.agent]: idle }, models, prices: {}, attachments: plan.attachments };
    const trial: Trial = { scenario, plan: idlePlan, seed: 0, io, state: newTrialState(io) };
    await runTrial(trial);
    io.signal.throwIfAborted();
    const result = resultOf(trial, secrets);
    // A refused key would be refused for every other scenario too.
    if (result.error?.fatal) unavailable[result.trace.at(-1)?.kind as Role] = result.error.message;
    return result;
  }

  const audited: AuditedScenario[] = [];
  const queue = scenarios.entries();
  async function work(): Promise<void> {
    for (const [index, scenario] of queue) {
      const { file, line } = scenario.at;
      audited[index] = { name: scenario.name, file, line, ...(await examine(scenario)) };
    }
  }
  await Promise.all(Array.from({ length: AT_A_TIME }, work));
  return secrets.redact(audited);
}

/** A model that cannot be reached costs only the scenarios that need it. */
function modelsOf(prepared: PreparedSuite, place: Place) {
  const models: Plan["models"] = {};
  const unavailable: Partial<Record<Role, string>> = {};
  const secrets = [...prepared.compiled.secrets];
  const needs = prepared.compiled.scenarios.map(modelNeeds);
  for (const role of ROLES) {
    const neededAt = needs.find((need) => need[role])?.[role];
    if (!neededAt) continue;
    const compilation = { ...new ProjectConfig(place).compilation, willRun: true };
    models[role] = planModel(role, neededAt, {}, compilation);
    secrets.push(...compilation.variables.secrets);
    if (compilation.problems.count === 0) continue;
    unavailable[role] = `The ${role} is not available: ${compilation.problems.toError().diagnostics[0]?.message}.`;
  }
  return { models, unavailable, secrets: new Secrets(secrets) };
}

function withIdleAgent(io: Io, reply: string): Io {
  const answer = { reply, usage: { input_tokens: 0, output_tokens: 0 } };
  return {
    ...io,
    transport: {
      fetch: async (url, request) => (url === IDLE_URL ? Response.json(answer) : io.transport.fetch(url, request)),
    },
  };
}
