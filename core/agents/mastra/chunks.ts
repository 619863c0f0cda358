import * as z from "zod";
import { parsedJson } from "../../util/json.ts";
import { knownEvents, maybeFlag, maybeJson, maybeText } from "../frameworks/schemas.ts";

const chunkOf = <const Type extends string, Shape extends z.ZodRawShape>(types: Type[], payload: Shape) =>
  z.object({ type: z.literal(types), runId: maybeText, payload: z.object(payload) });

const toolCallId = z.string();
const call = { toolCallId, toolName: z.string(), args: maybeJson };

const known = z.discriminatedUnion("type", [
  chunkOf(["text-delta"], { id: maybeText, text: z.string() }),
  chunkOf(["tool-call"], { ...call, providerExecuted: maybeFlag }),
  chunkOf(["tool-result"], { toolCallId, result: maybeJson, isError: maybeFlag, preliminary: maybeFlag }),
  chunkOf(["tool-error"], { toolCallId, error: maybeJson }),
  chunkOf(["tool-output-denied"], { toolCallId }),
  chunkOf(["tool-call-approval", "tool-call-suspended"], { ...call, suspendPayload: maybeJson, usage: maybeJson }),
  // These wrap a chunk of a sub-agent or a workflow, or whatever a tool wrote.
  chunkOf(["tool-output", "workflow-step-output"], { output: maybeJson }),
  chunkOf(["step-finish"], { output: z.object({ usage: maybeJson }).nullish() }),
  chunkOf(["finish"], {
    stepResult: z.object({ reason: maybeText }).nullish(),
    messages: z.object({ all: z.array(parsedJson).nullish() }).nullish(),
  }),
  chunkOf(["source"], { id: z.string().optional(), title: z.string().optional(), url: z.string().optional() }),
  chunkOf(["file"], { filename: maybeText, mimeType: maybeText }),
  chunkOf(["tripwire"], { reason: maybeText, processorId: maybeText }),
  chunkOf(["error"], { error: maybeJson }),
  z.object({ type: z.literal("object-result"), object: parsedJson }),
  z.object({ type: z.literal("abort") }),
]);
export type Chunk = z.infer<typeof known>;
export const chunk = knownEvents(known);
