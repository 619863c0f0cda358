import { findAgentType } from "../../agents/index.ts";
import type { Completion, ModelRequest } from "../../llm/apis/model-api.ts";
import { apiOf } from "../../llm/complete.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "../../llm/config.ts";
import type { ReuseReport, ReuseRequest } from "../../net/gateway-protocol.ts";
import { partsOf, type RequestPart } from "../../reuse/request-parts.ts";
import { Fault } from "../../types/fault.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { type CallerLine, type CallerRequest, conversationAsHeard } from "../caller/simulator.ts";
import type { PlannedAgent } from "../plan.ts";

/** How a trial's calls to models are recorded, or answered from a record. It lives in memory, for one conversation. */
export interface TrialReuse {
  /** Whether the model's answers come from a record at once, so that the trial's speed says nothing of a live one's. */
  readonly isInstant?: boolean;
  /** Whether a replay has left its record. From then on, the trial's usage is only what is really spent. */
  readonly hasDiverged?: boolean;
  /** Stands around a prompt agent's call to its model. */
  askAgentModel(config: ModelConfig, request: ModelRequest, send: () => Promise<Completion>): Promise<Completion>;
  /** Stands around one attempt to get the simulated caller's next line. */
  askCaller(request: CallerRequest, send: () => Promise<CallerLine | undefined>): Promise<CallerLine | undefined>;
  /** What the gateway is told as a turn opens. */
  openTurn(): ReuseRequest;
  /** Takes what the gateway saw of a turn. */
  closeTurn(report: ReuseReport): void;
  /** Called before the conversation is graded. */
  beforeGrading?(): void;
}

/** Ends a replay that has left its record. No report shows it. */
export function divergedFault(): Fault {
  return new Fault("engine", "The replay differs from its record.");
}

/** Whether Tableread sees all that the agent's model is asked. Audio also goes through models, and differs every time. */
export function canBeReplayed({ config }: PlannedAgent): boolean {
  const type = findAgentType(config.type, config.audio);
  return type?.callMedia !== "audio" && (type?.isPrompt === true || config.gateway === true);
}

/** The parts of the request that a prompt agent sends. */
export function promptPartsOf(config: ModelConfig, request: ModelRequest): RequestPart[] {
  const api = apiOf(config);
  const url = new URL((config.base_url ?? OPENAI_BASE_URL).replace(/\/$/, "") + api.path);
  for (const [name, value] of Object.entries(config.query ?? {})) url.searchParams.append(name, value);
  const headers = { ...(config.api_key && { authorization: config.api_key }), ...config.headers };
  const body = { ...api.body(request, config.options ?? {}, config.stream ?? false), model: config.model };
  return partsOf({ url, headers, body: JSON.parse(JSON.stringify(body)) as JsonObject });
}

/** What the simulated caller has heard. All else that it is told is in the scenario's fingerprint. */
export function heardPartsOf(request: CallerRequest): RequestPart[] {
  return conversationAsHeard(request).map((said) => ({ name: "what the simulated caller hears", value: said as Json }));
}
