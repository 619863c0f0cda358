import { toolCallsRequest } from "../../../core/net/gateway-protocol.ts";
import { TrialGateway } from "../../../core/play/gateway.ts";
import { agentOf, type Trial } from "../../../core/play/state.ts";
import { ServedTools } from "../../../core/play/tool-calls/served.ts";
import { digest } from "../../../core/util/digest.ts";
import { asText, own, tryParseJson } from "../../../core/util/json.ts";
import { Secrets } from "../../../core/util/secrets.ts";
import type { Settings } from "../../host.ts";
import { newToken, type ToolOrigins, TRIALS_PATH } from "./address.ts";

/** A request and its answer as plain data, which can pass between objects. By default it is an MCP message. */
export interface ToolRequest {
  token: string;
  /** Set for a call at `tools_url`. */
  tool?: string;
  /** Set for the tool calls that the gateway saw the model make. */
  isFromGateway?: boolean;
  method: string;
  headers: Record<string, string>;
  body: string;
}

export interface ToolResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

interface OpenEndpoints {
  /** Takes the trial's token out of what is to be stored, since an agent may repeat its URLs. */
  hide<T>(value: T): T;
  close(): void;
}

/** The status for each kind of failed call. HTTP clients retry none of these by themselves. */
const STATUSES = { invalid: 400, over: 410, failed: 422, unanswered: 424 };
const JSON_TYPE = { "content-type": "application/json" };

/** Serves the `tools_url` and `mcp_url` of the trials that one Runner is playing. They exist only in its memory. */
export class ToolEndpoints {
  readonly #settings: Pick<Settings, "secretKey">;
  /** Keyed by the token's digest, so that the time of a look-up reveals nothing of a token. */
  readonly #open = new Map<string, { tools: ServedTools; gateway?: TrialGateway }>();

  constructor(settings: Pick<Settings, "secretKey">) {
    this.#settings = settings;
  }

  /** Gives the trial's present conversation its URLs, if its agent runs its own tools. */
  open(trial: Trial, origins: ToolOrigins | undefined, runner?: { runId: string; index: number }): OpenEndpoints {
    const origin = own(origins, trial.scenario.agent);
    const { secretKey } = this.#settings;
    if (!origin || !secretKey || !runner) return { hide: (value) => value, close() {} };
    const token = newToken(secretKey, runner.runId, runner.index);
    const path = `${TRIALS_PATH}/${runner.runId}/${runner.index}/${token}`;
    const tools = new ServedTools(trial, { toolsUrl: `${origin}${path}/tools`, mcpUrl: `${origin}${path}/mcp` });
    const gateway = agentOf(trial).config.gateway ? new TrialGateway(trial, tools, `${path}/gateway`) : undefined;
    const secret = new Secrets([token]);
    Object.assign(trial, { tools, gateway });
    this.#open.set(digest(token), { tools, gateway });
    return {
      hide: (value) => secret.redact(value),
      close: () => {
        tools.close();
        this.#open.delete(digest(token));
      },
    };
  }

  /** Answers a tool call or an MCP message. Returns undefined if no conversation in progress has its token. */
  async serve(request: ToolRequest): Promise<ToolResponse | undefined> {
    const { tools, gateway } = this.#open.get(digest(request.token)) ?? {};
    if (!tools?.isOpen) return undefined;
    if (request.isFromGateway) return gateway && answerGateway(gateway, request.body);
    if (request.tool !== undefined) return callTool(tools, request.tool, request.body);
    return (await import("./mcp.ts")).serveMcp(tools, request);
  }
}

async function answerGateway(gateway: TrialGateway, body: string): Promise<ToolResponse | undefined> {
  const request = toolCallsRequest.safeParse(tryParseJson(body)).data;
  const results = request && (await gateway.calls.answer(request));
  return results && { status: 200, headers: JSON_TYPE, body: JSON.stringify({ results }) };
}

async function callTool(tools: ServedTools, name: string, body: string): Promise<ToolResponse> {
  const args = body.trim() === "" ? {} : tryParseJson(body);
  const answer = await (args === undefined
    ? tools.call(name, body, { invalid: "the arguments are not valid JSON" })
    : tools.call(name, args));
  if ("error" in answer)
    return { status: STATUSES[answer.kind], headers: JSON_TYPE, body: JSON.stringify({ error: answer.error }) };
  const headers = typeof answer.result === "string" ? { "content-type": "text/plain; charset=utf-8" } : JSON_TYPE;
  return { status: 200, headers, body: asText(answer.result) };
}
