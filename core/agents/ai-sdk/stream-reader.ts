import { readTokens } from "../../llm/token-counts.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { REJECTED, type ReplyCollector } from "../frameworks/reply-collector.ts";
import type { FrameworkServer } from "../frameworks/server.ts";
import { streamedTokens, type UsageEvent } from "../http/streamed-usage.ts";
import { type Chunk, chunk as chunkSchema, dataChunk } from "./chunks.ts";
import { MessageBuilder, type UiMessage } from "./ui-message.ts";

/** Posts a chat to the route, and adds the stream's chunks both to `message` and to `reply`. */
export async function readStream(server: FrameworkServer, body: JsonObject, message: UiMessage, reply: ReplyCollector) {
  const builder = new MessageBuilder(message);
  const reader = new ChunkReader(server, reply);
  let endsWithFinish = false;
  const isDone = await server.stream({ body }, (value) => {
    const { data } = dataChunk.safeParse(value);
    if (data) builder.addData(data);
    const chunk = server.parse(chunkSchema, value);
    if (!chunk) return;
    endsWithFinish = chunk.type === "finish";
    builder.add(chunk);
    reader.add(chunk);
  });
  if (!isDone && !endsWithFinish) throw server.cutShort("the stream closed before its end");
  if (message.parts.some(({ state }) => state === "input-streaming"))
    throw server.cutShort("the stream ended within a tool call's arguments");
  reply.usage.push(streamedTokens(reader.usage));
}

/** Reads what the caller sees and what the agent did. That includes a step which the stream later takes back. */
class ChunkReader {
  readonly usage: UsageEvent[] = [];
  readonly #server: FrameworkServer;
  readonly #reply: ReplyCollector;
  /** How many texts have had each id. Some providers number them afresh in every step. */
  readonly #textCounts = new Map<string, number>();

  constructor(server: FrameworkServer, reply: ReplyCollector) {
    this.#server = server;
    this.#reply = reply;
  }

  add(chunk: Chunk): void {
    const reply = this.#reply;
    switch (chunk.type) {
      case "start":
      case "finish":
      case "message-metadata":
        this.#addUsage(chunk.messageMetadata, chunk.type);
        if (chunk.finishReason === "error") throw this.#server.reportedError('the finish reason "error"');
        if (chunk.finishReason === "content-filter") reply.addFailedGuardrail();
        break;
      case "start-step":
        // Steps come from `streamText`, which also sends every call. A route that writes its own text may hide them.
        reply.capabilities.add("tool_calls");
        break;
      case "text-start":
        this.#textCounts.set(chunk.id, (this.#textCounts.get(chunk.id) ?? 0) + 1);
        break;
      case "text-delta":
        reply.appendText(`${this.#textCounts.get(chunk.id)} ${chunk.id}`, chunk.delta);
        break;
      case "tool-input-available":
      case "tool-input-error":
        reply.addCall({ id: chunk.toolCallId, name: chunk.toolName, arguments: chunk.input ?? {} });
        if (chunk.type === "tool-input-error") reply.endCall(chunk.toolCallId, { error: chunk.errorText });
        break;
      case "tool-output-available":
        if (!chunk.preliminary) reply.endCall(chunk.toolCallId, { result: chunk.output ?? null });
        break;
      case "tool-output-error":
        reply.endCall(chunk.toolCallId, { error: chunk.errorText });
        break;
      case "tool-output-denied":
        reply.endCall(chunk.toolCallId, REJECTED);
        break;
      case "source-url":
      case "source-document": {
        const { type: _, providerMetadata: __, ...source } = chunk;
        reply.sources.push(source as JsonObject);
        break;
      }
      case "file":
        reply.addFile(chunk.mediaType);
        break;
      case "error":
        throw this.#server.reportedError(chunk.errorText);
      case "abort":
        throw this.#server.cutShort(`the route aborted its stream${chunk.reason ? ` (${chunk.reason})` : ""}`);
    }
  }

  /** The protocol has no field for usage. A route that reports it does so in the message's metadata. */
  #addUsage(metadata: Json | undefined, kind: string): void {
    if (!isObject(metadata)) return;
    const tokens = readTokens(metadata.totalUsage) ?? readTokens(metadata.usage) ?? readTokens(metadata);
    if (tokens) this.usage.push({ tokens, kind, hasText: false });
  }
}
