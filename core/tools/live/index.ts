import { encodeBody } from "../../net/body.ts";
import { AnswerTooLarge, DeadlineExceeded, readText, retryAfterMs, shownUrl, withDeadline } from "../../net/http.ts";
import { type Io, NetworkError } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { type Json, tryParseJson } from "../../util/json.ts";
import type { LiveTarget } from "../mock.ts";

/**
 * With these statuses a working service rejects one call. The agent gets that as a tool error, and has to handle it.
 */
const TOOL_ERROR_STATUSES = new Set([400, 402, 404, 409, 410, 412, 422]);

export interface LiveCall {
  name: string;
  arguments: Json;
  trialId: string;
}

export type LiveAnswer = { result: Json } | { error: string };

/**
 * Forwards a tool call to a real service. The call may have side effects there, so a failure is marked transient, and
 * retried, only if the service cannot have acted on it.
 */
export async function callLive(target: LiveTarget, call: LiveCall, io: Io): Promise<LiveAnswer> {
  const url = target.mcp ?? target.url ?? "";
  const mockName = `The live mock of ${call.name} at ${shownUrl(url)}`;
  try {
    return await withDeadline(io, target.timeout_seconds * 1000, async (signal) => {
      const headers = headersFor(target, call);
      if (target.mcp) return (await import("./mcp.ts")).callMcp({ url, headers, mockName, signal }, call, io);
      const request = { method: "POST", ...(await encodeBody(call.arguments, headers)) };
      return readAnswer(await io.transport.fetch(url, { ...request, signal }), mockName, io.now());
    });
  } catch (error) {
    if (error instanceof Fault || io.signal.aborted) throw error;
    if (error instanceof DeadlineExceeded) {
      const advice = "If it needs longer, raise its `timeout_seconds`.";
      throw new Fault("mock", `${mockName} did not answer within ${target.timeout_seconds} s. ${advice}`);
    }
    if (error instanceof AnswerTooLarge) throw new Fault("mock", `${mockName} sent too much: ${error.message}.`);
    const unsent = error instanceof NetworkError && !error.delivered;
    const what = unsent ? "could not be reached" : "did not send a complete answer";
    throw new Fault("mock", `${mockName} ${what}: ${error instanceof Error ? error.message : error}.`, {
      transient: unsent,
    });
  }
}

function headersFor({ headers = {} }: LiveTarget, call: LiveCall): Record<string, string> {
  return {
    "content-type": "application/json",
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    "tableread-trial-id": call.trialId,
    "tableread-tool": encodeURIComponent(call.name.toWellFormed()),
  };
}

async function readAnswer(response: Response, mockName: string, now: number): Promise<LiveAnswer> {
  const { status, headers } = response;
  const body = await readText(response);
  if (TOOL_ERROR_STATUSES.has(status)) return { error: body.trim() || `HTTP ${status}` };
  const quote = body.trim() === "" ? "" : ` It sent: ${body.trim()}`;
  if (!response.ok) throw statusFault(response, mockName, now, quote);
  if (body === "" || !/[/+]json\s*(;|$)/i.test(headers.get("content-type") ?? "")) return { result: body };
  const result = tryParseJson(body);
  if (result === undefined) throw new Fault("mock", `${mockName} answered with JSON that is not valid.${quote}`);
  return { result };
}

/** Makes the fault for an HTTP status which shows that the service is broken or is rate limiting. */
export function statusFault({ status, headers }: Response, mockName: string, now: number, quote = ""): Fault {
  const wait = retryAfterMs(headers, now);
  const throttled = status === 429 || (status === 503 && wait !== undefined);
  const traits = throttled ? { transient: true, throttled, retryAfterMs: wait } : {};
  return new Fault("mock", `${mockName} answered HTTP ${status}.${quote}`, traits);
}
