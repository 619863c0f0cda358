import * as z from "zod";
import { toBase64 } from "../../../util/base64.ts";
import { type JsonObject, tryParseJson } from "../../../util/json.ts";
import { FRAME_MS } from "../../../voice/audio/frames.ts";
import { SAMPLE_RATE } from "../../../voice/audio/mulaw.ts";
import type { Socket } from "../../../voice/call/socket.ts";
import type { StreamSetup } from "./protocol.ts";

const anyEvent = z.object({ event: z.string() });

/** The messages that Twilio acts on when an agent sends them. */
const agentEvent = z.discriminatedUnion("event", [
  z.object({ event: z.literal("media"), streamSid: z.string(), media: z.object({ payload: z.base64() }) }),
  z.object({ event: z.literal("mark"), streamSid: z.string(), mark: z.object({ name: z.string() }) }),
  z.object({ event: z.literal("clear"), streamSid: z.string() }),
]);

/** Writes and parses the messages of a bidirectional Media Stream. Counters are sent as strings, as Twilio does. */
export class MediaStreamSocket {
  readonly #socket: Socket;
  readonly #setup: StreamSetup;
  #sequence = 0;
  #chunks = 0;

  constructor(socket: Socket, setup: StreamSetup) {
    this.#socket = socket;
    this.#setup = setup;
  }

  start(): void {
    const { accountSid, streamSid, callSid, customParameters } = this.#setup;
    const mediaFormat = { encoding: "audio/x-mulaw", sampleRate: SAMPLE_RATE, channels: 1 };
    this.#socket.send(JSON.stringify({ event: "connected", protocol: "Call", version: "1.0.0" }));
    this.#send("start", { accountSid, streamSid, callSid, tracks: ["inbound"], mediaFormat, customParameters });
  }

  media(frame: Uint8Array): void {
    const timestamp = String(this.#chunks * FRAME_MS);
    this.#send("media", { track: "inbound", chunk: String(++this.#chunks), timestamp, payload: toBase64(frame) });
  }

  dtmf(digit: string): void {
    this.#send("dtmf", { track: "inbound_track", digit });
  }

  mark(name: string): void {
    this.#send("mark", { name });
  }

  stop(): void {
    this.#send("stop", { accountSid: this.#setup.accountSid, callSid: this.#setup.callSid });
    this.#socket.close();
  }

  /** Returns the agent's message, or the `problem` with it, or undefined for a kind of message that Twilio ignores. */
  parse(frame: string) {
    const json = tryParseJson(frame);
    const name = anyEvent.safeParse(json).data?.event;
    if (name === undefined) return { problem: "a message that is not a JSON object with an `event`" };
    if (!agentEvent.options.some((option) => option.shape.event.value === name)) return undefined;
    const { data, error } = agentEvent.safeParse(json);
    if (error) return { problem: `a \`${name}\` message without a valid \`${error.issues[0]?.path.join(".")}\`` };
    if (data.streamSid === this.#setup.streamSid) return data;
    return { problem: `a \`${name}\` message whose \`streamSid\` is not the one from \`start\`` };
  }

  #send(event: string, body: JsonObject): void {
    const { streamSid } = this.#setup;
    this.#socket.send(JSON.stringify({ event, sequenceNumber: String(++this.#sequence), streamSid, [event]: body }));
  }
}
