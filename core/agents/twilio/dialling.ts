import * as z from "zod";
import { DeadlineExceeded, shownUrl, textChunks, withDeadline, withQuery } from "../../net/http.ts";
import { type Io, NetworkError } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { digest } from "../../util/digest.ts";
import { asText, type Json, mapStrings, tryParseJson } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { fillText } from "../../util/templates.ts";
import type { CallProtocol } from "../../voice/call/line.ts";
import { type Order, type Receipt, receipt } from "../../voice/call/orders.ts";
import type { Exchange } from "../agent-type.ts";
import type { PhoneConfig } from "./config.ts";

const DIAL_MS = 15_000;
const HANG_UP_MS = 3000;
/** A line keeps the agent's deadline itself. This one is only for a relay that has gone quiet. */
const SPARE_MS = 30_000;
/** Both channels of the longest call, in base64, with room to spare. */
const OUTCOME_BYTES = LIMITS.callSeconds * 8000 * 3;

/** Numbers from the range that is kept for fiction. */
const DEFAULT_CALLER = "+12025550100";
const CALLED = "+12025550199";

export const callDetails = z.object({
  accountSid: z.string(),
  callSid: z.string(),
  from: z.string(),
  to: z.string(),
  customParameters: z.record(z.string(), z.string()),
});
export type CallDetails = z.infer<typeof callDetails>;

/** An id in Twilio's form, such as `CA…` for a call, that follows from the conversation's. */
export function sid(prefix: string, conversationId: string): string {
  return prefix + digest(`${prefix} ${conversationId}`).slice(0, 32);
}

/** What a carrier knows of a call, with all that an HTTP agent would be posted as its custom parameters. */
export function detailsOf(
  config: PhoneConfig,
  { conversationId, callerId, variables, now, toolsUrl, mcpUrl, scope }: Exchange,
): CallDetails {
  const own = mapStrings(config.parameters ?? {}, (text) => (scope ? fillText(text, scope) : text));
  const from = callerId ?? DEFAULT_CALLER;
  const given = {
    conversation_id: conversationId,
    now,
    caller_id: from,
    ...variables,
    tools_url: toolsUrl,
    mcp_url: mcpUrl,
  };
  const known = Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : [[name, asText(value)]]));
  return {
    accountSid: sid("AC", ""),
    callSid: sid("CA", conversationId),
    from,
    to: CALLED,
    customParameters: { ...Object.fromEntries(known), ...own },
  };
}

/** Twilio's signature of a request that has no form fields: the HMAC-SHA1 of its URL. */
export async function signatureOf(url: string, authToken: string): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(authToken), { name: "HMAC", hash: "SHA-1" }, false, ["sign"]);
  return z.util.uint8ArrayToBase64(new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(url))));
}

/** A trial's end of its call. What goes wrong with the connection is thrown as a `Fault`. */
export class Handset<Setup, Command, Outcome> {
  readonly #protocol: CallProtocol<Setup, Command, Outcome>;
  readonly #config: PhoneConfig;
  readonly #call: string;
  readonly #io: Io;
  readonly #url: string;
  /** "The agent at …", to begin a message with. */
  readonly who: string;

  constructor(protocol: CallProtocol<Setup, Command, Outcome>, config: PhoneConfig, conversationId: string, io: Io) {
    this.#protocol = protocol;
    this.#config = config;
    this.#call = conversationId;
    this.#io = io;
    this.#url = withQuery(config.url, config.query);
    this.who = `The agent at ${shownUrl(config.url)}`;
  }

  async dial(setup: Setup): Promise<void> {
    const { headers, auth_token } = this.#config;
    const signed = auth_token ? { "X-Twilio-Signature": await signatureOf(this.#url, auth_token) } : undefined;
    const dial = {
      type: "dial",
      call: this.#call,
      trial: this.#io.trialKey,
      protocol: this.#protocol.name,
      headers: { ...headers, ...signed },
      setup: setup as Json,
    } as const;
    const answer = await this.#send(dial, DIAL_MS);
    if ("refused" in answer) throw this.#refusal(answer.refused);
  }

  /** `longestMs` is how long the line may take over this command. */
  async run(command: Command, longestMs: number): Promise<Outcome> {
    const answer = await this.#send({ type: "run", call: this.#call, command: command as Json }, longestMs + SPARE_MS);
    if ("done" in answer) return this.#protocol.outcome.parse(answer.outcome);
    const tooLong = "lost" in answer && answer.lost === "too_long";
    throw new Fault(
      "engine",
      tooLong
        ? `The call was ended at the limit of ${LIMITS.callSeconds / 60} minutes.`
        : "The call was no longer on the line.",
    );
  }

  /** It works after the run has been stopped too. If it fails, the switchboard hangs up by itself in a while. */
  async hangUp(): Promise<void> {
    const io = { ...this.#io, signal: new AbortController().signal };
    await this.#send({ type: "hang_up", call: this.#call }, HANG_UP_MS, io).catch(() => {});
  }

  async #send(order: Order, deadlineMs: number, io = this.#io): Promise<Receipt> {
    try {
      return await withDeadline(io, deadlineMs, async (signal) => {
        const response = await io.transport.fetch(this.#url, {
          method: "POST",
          headers: {},
          body: JSON.stringify(order),
          signal,
        });
        let text = "";
        for await (const chunk of textChunks(response, OUTCOME_BYTES)) text += chunk;
        return receipt.parse(tryParseJson(text));
      });
    } catch (error) {
      if (!(error instanceof NetworkError || error instanceof DeadlineExceeded)) throw error;
      const cause =
        error instanceof NetworkError ? error.message : `nothing came in ${Math.round(deadlineMs / 1000)} s`;
      const transient = order.type === "dial" && error instanceof NetworkError && !error.delivered;
      throw new Fault(
        "agent_connection",
        `${this.who} could not be reached: ${cause}. Check its \`url\`, and that it is running or has a \`start\` command.`,
        { transient },
      );
    }
  }

  #refusal(status: number): Fault {
    const said = `${this.who} answered the WebSocket handshake with HTTP ${status}.`;
    if (status === 429)
      return new Fault("agent_connection", `${said} Lower its \`max_calls\`.`, { transient: true, throttled: true });
    if (status >= 500) return new Fault("agent", `${said} Its service failed: look in its log.`);
    const advice =
      status === 401 || status === 403
        ? "Check its `auth_token`, and that its `url` is the one that it checks signatures against."
        : "Check the path in its `url`.";
    return new Fault("agent_connection", `${said} ${advice}`);
  }
}
