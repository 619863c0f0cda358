import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { merged } from "../frameworks/config.ts";
import type { Chunk, DataChunk } from "./chunks.ts";

export interface Part {
  type: string;
  state?: string;
  text?: string;
  toolCallId?: string;
  approval?: { id: string; [field: string]: unknown };
  [field: string]: unknown;
}

export interface UiMessage {
  id: string;
  role: string;
  parts: Part[];
  metadata?: Json;
}

/** Builds the assistant's message from a stream's chunks, as `useChat` does, so that it can be sent back next turn. */
export class MessageBuilder {
  readonly message: UiMessage;
  /** The text and reasoning parts that are being streamed. */
  readonly #open = new Map<string, Part>();

  /** `message` is empty, or is the one that the stream continues. It is changed in place. */
  constructor(message: UiMessage) {
    this.message = message;
  }

  add(chunk: Chunk): void {
    const { parts } = this.message;
    switch (chunk.type) {
      case "start":
      case "finish":
      case "message-metadata":
        this.message.id = chunk.messageId ?? this.message.id;
        this.#addMetadata(chunk.messageMetadata);
        break;
      case "start-step":
        parts.push({ type: "step-start" });
        break;
      case "reset-step":
        parts.splice(this.#stepStart());
        this.#open.clear();
        break;
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        this.#addText(chunk);
        break;
      case "tool-input-start":
        this.#addCall(chunk, { state: "input-streaming" });
        break;
      case "tool-input-available":
        this.#addCall(chunk, { state: "input-available" });
        break;
      case "tool-input-error":
        this.#addCall(chunk, { state: "output-error", errorText: chunk.errorText });
        break;
      case "tool-output-available":
      case "tool-output-error":
      case "tool-output-denied": {
        const { type, providerMetadata: resultProviderMetadata, dynamic: _, ...fields } = chunk;
        const state = type.slice("tool-".length);
        this.#update(chunk.toolCallId, { preliminary: undefined, ...fields, state, resultProviderMetadata });
        break;
      }
      case "tool-approval-request": {
        const { type: _, toolCallId, approvalId: id, reason, approvalDescriptor: descriptor, ...rest } = chunk;
        const approval = { id, requestReason: reason ?? undefined, descriptor, ...rest };
        this.#update(toolCallId, { state: "approval-requested", approval });
        break;
      }
      case "tool-approval-response": {
        const part = parts.find(({ approval }) => approval?.id === chunk.approvalId);
        if (part) respondToApproval(part, chunk.approved, chunk.reason ?? undefined);
        break;
      }
      case "error":
      case "abort":
        break;
      default:
        parts.push(chunk);
    }
  }

  addData({ transient, ...part }: DataChunk): void {
    if (transient) return;
    const earlier = part.id && this.message.parts.find(({ type, id }) => type === part.type && id === part.id);
    if (earlier) earlier.data = part.data;
    else this.message.parts.push(part);
  }

  #addMetadata(added: Json | undefined): void {
    const { metadata } = this.message;
    this.message.metadata = isObject(metadata) && isObject(added) ? merged(metadata, added) : (added ?? metadata);
  }

  #addText({ type, id, delta = "", providerMetadata }: Chunk & { id: string }): void {
    const [kind = "", phase] = type.split("-");
    const key = `${kind} ${id}`;
    let part = this.#open.get(key);
    if (!part || phase === "start") {
      part = { type: kind, text: "", ...(kind === "reasoning" && { id }) };
      this.#open.set(key, part);
      this.message.parts.push(part);
    }
    part.text = `${part.text}${delta}`;
    part.state = phase === "end" ? "done" : "streaming";
    part.providerMetadata = providerMetadata ?? part.providerMetadata;
  }

  #addCall(chunk: Extract<Chunk, { toolName: string }>, fields: JsonObject): void {
    const { type: _, toolName, dynamic, providerMetadata, ...rest } = chunk;
    // A later step may use an id again, for another call.
    const started = this.message.parts.slice(this.#stepStart()).find((part) => part.toolCallId === chunk.toolCallId);
    const part: Part = started ?? (dynamic ? { type: "dynamic-tool", toolName } : { type: `tool-${toolName}` });
    if (!started) this.message.parts.push(part);
    Object.assign(part, rest, fields, providerMetadata && { callProviderMetadata: providerMetadata });
  }

  #update(toolCallId: string, fields: Partial<Part>): void {
    Object.assign(this.message.parts.findLast((part) => part.toolCallId === toolCallId) ?? {}, fields);
  }

  #stepStart(): number {
    return this.message.parts.findLastIndex(({ type }) => type === "step-start") + 1;
  }
}

export function respondToApproval(part: Part, approved: boolean, reason?: string): void {
  Object.assign(part, { state: "approval-responded", approval: { ...part.approval, approved, reason } });
}
