import * as z from "zod";
import { DeadlineExceeded, shownUrl, textChunks, withDeadline, withQuery } from "../../net/http.ts";
import { type Io, NetworkError } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { type Json, tryParseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { type CallProtocol, type CallRequest, type CallResponse, callResponse } from "../../voice/call/protocol.ts";
import type { PhoneConfig } from "./config.ts";

const DIAL_TIMEOUT_MS = 15_000;
const HANG_UP_TIMEOUT_MS = 3000;
/** Added to a command's longest duration. The call enforces the agent's timeout, so this only catches a dead relay. */
const RELAY_GRACE_MS = 30_000;
/** Enough for both channels of the longest call, in base64. */
const MAX_OUTCOME_BYTES = LIMITS.callSeconds * 8000 * 3;

/** Signs a request as Twilio does when it has no form fields: with the HMAC-SHA1 of its URL. */
async function twilioSignature(url: string, authToken: string): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(authToken), { name: "HMAC", hash: "SHA-1" }, false, ["sign"]);
  return z.util.uint8ArrayToBase64(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(url))));
}

/** Lets a trial place, play and end its call through the `CallManager`. Connection problems are thrown as a `Fault`. */
export class CallClient<Setup, Command, Outcome> {
  readonly #protocol: CallProtocol<Setup, Command, Outcome>;
  readonly #config: PhoneConfig;
  readonly #callId: string;
  readonly #io: Io;
  readonly #url: string;
  /** "The agent at …", to begin an error message with. */
  readonly who: string;

  constructor(protocol: CallProtocol<Setup, Command, Outcome>, config: PhoneConfig, conversationId: string, io: Io) {
    this.#protocol = protocol;
    this.#config = config;
    this.#callId = conversationId;
    this.#io = io;
    this.#url = withQuery(config.url, config.query);
    this.who = `The agent at ${shownUrl(config.url)}`;
  }

  async dial(setup: Setup): Promise<void> {
    const { headers, auth_token } = this.#config;
    const signed = auth_token ? { "X-Twilio-Signature": await twilioSignature(this.#url, auth_token) } : undefined;
    const dial = {
      type: "dial",
      call: this.#callId,
      trial: this.#io.trialKey,
      protocol: this.#protocol.name,
      headers: { ...headers, ...signed },
      setup: setup as Json,
    } as const;
    const response = await this.#send(dial, DIAL_TIMEOUT_MS);
    if ("refused" in response) throw this.#handshakeFault(response.refused);
  }

  /** Plays one turn, which takes at most `longestMs`. */
  async run(command: Command, longestMs: number): Promise<Outcome> {
    const response = await this.#send(
      { type: "run", call: this.#callId, command: command as Json },
      longestMs + RELAY_GRACE_MS,
    );
    if ("done" in response) return this.#protocol.outcome.parse(response.outcome);
    const tooLong = "lost" in response && response.lost === "too_long";
    throw new Fault(
      "engine",
      tooLong
        ? `The call was ended at the limit of ${LIMITS.callSeconds / 60} minutes.`
        : "The call is no longer connected.",
    );
  }

  /** Hangs up, even after the run was stopped. If this fails, the `CallManager` hangs up once the call has been idle. */
  async hangUp(): Promise<void> {
    const io = { ...this.#io, signal: new AbortController().signal };
    await this.#send({ type: "hang_up", call: this.#callId }, HANG_UP_TIMEOUT_MS, io).catch(() => {});
  }

  async #send(request: CallRequest, deadlineMs: number, io = this.#io): Promise<CallResponse> {
    try {
      return await withDeadline(io, deadlineMs, async (signal) => {
        const fetched = await io.transport.fetch(this.#url, {
          method: "POST",
          headers: {},
          body: JSON.stringify(request),
          signal,
        });
        let text = "";
        for await (const chunk of textChunks(fetched, MAX_OUTCOME_BYTES)) text += chunk;
        return callResponse.parse(tryParseJson(text));
      });
    } catch (error) {
      if (!(error instanceof NetworkError || error instanceof DeadlineExceeded)) throw error;
      const cause =
        error instanceof NetworkError ? error.message : `no response within ${Math.round(deadlineMs / 1000)} s`;
      const transient = request.type === "dial" && error instanceof NetworkError && !error.delivered;
      throw new Fault(
        "agent_connection",
        `${this.who} could not be reached: ${cause}. Check its \`url\`, and that it is running or has a \`start\` command.`,
        { transient },
      );
    }
  }

  #handshakeFault(status: number): Fault {
    const summary = `${this.who} answered the WebSocket handshake with HTTP ${status}.`;
    if (status === 429)
      return new Fault("agent_connection", `${summary} Lower its \`max_calls\`.`, { transient: true, throttled: true });
    if (status >= 500) return new Fault("agent", `${summary} Its service failed: look in its log.`);
    const advice =
      status === 401 || status === 403
        ? "Check its `auth_token`, and that its `url` is the one that it checks signatures against."
        : "Check the path in its `url`.";
    return new Fault("agent_connection", `${summary} ${advice}`);
  }
}
