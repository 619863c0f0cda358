import { ERROR_STATUS, type OtlpSpan, SERVER_KIND } from "../../../net/otlp/span.ts";
import type { TracedSpan } from "../../../net/traces-protocol.ts";
import { aiSdk } from "./ai-sdk.ts";
import { type Convention, textOf } from "./attributes.ts";
import { genAi } from "./gen-ai.ts";
import { openInference } from "./open-inference.ts";
import { openLlmetry } from "./open-llmetry.ts";

/** The first that knows a span decides. GenAI is last, since the others' spans often have a few of its attributes. */
const CONVENTIONS: Convention[] = [openInference, aiSdk, openLlmetry, genAi];

/** Reduces a span to what it means. Its other attributes, which may hold whole prompts, are not kept. */
export function interpret(span: OtlpSpan, scope: string): TracedSpan {
  const { id, parent, name, kind, startMs, endMs } = span;
  let meaning: TracedSpan["meaning"];
  for (const convention of CONVENTIONS) meaning ??= convention(span);
  const times = { startMs, endMs: Math.max(startMs, endMs) };
  return { id, parent, name, scope, isServer: kind === SERVER_KIND, ...times, error: errorOf(span), meaning };
}

function errorOf({ status, events, attributes }: OtlpSpan): string | undefined {
  const type = textOf(attributes["error.type"]);
  if (status.code !== ERROR_STATUS && type === undefined) return undefined;
  const exception = events.findLast(({ name }) => name === "exception")?.attributes["exception.message"];
  return textOf(status.message) ?? textOf(exception) ?? type ?? "failed";
}
