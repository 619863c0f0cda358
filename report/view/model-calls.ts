import type { ModelInput, TrialResult } from "../../core/types/trial.ts";
import { clipBytes, milliseconds, oneLine, plural, withCommas } from "../text.ts";

/** How much is shown of a message that an earlier call has shown in full. */
const REMINDER_BYTES = 100;

/** One call that the agent made to its model through the gateway. */
export interface ModelCallView {
  turn: number;
  /** Its model, time and tokens, and how much of the call before it repeats. */
  facts: string[];
  fault?: string;
  /** What it was sent that the call before it was not. */
  inputs: { label: string; text: string }[];
}

/** What the agent's model was sent. Each call repeats the conversation, so only what it adds is listed. */
export function modelCallViews({ trace, model_inputs: inputs = [] }: TrialResult): ModelCallView[] {
  const shown = new Set<number>();
  let previous = new Set<number>();
  return trace.flatMap(({ turn, name, duration_ms, tokens, fault, sent }) => {
    if (!sent) return [];
    const added = sent.filter((position) => !previous.has(position));
    const current = new Set(sent);
    const dropped = [...previous].filter((position) => !current.has(position)).length;
    const facts = [
      oneLine(name ?? "model"),
      milliseconds(duration_ms),
      ...(tokens ? [`${withCommas(tokens)} tokens`] : []),
      ...(added.length < sent.length ? [`${plural(sent.length - added.length, "input")} as in the call before`] : []),
      ...(dropped > 0 ? [`${withCommas(dropped)} no longer sent`] : []),
    ];
    const views = added.flatMap((position) => {
      const input = inputs[position];
      return input ? { label: labelOf(input), text: textOf(input, shown.has(position)) } : [];
    });
    for (const position of added) shown.add(position);
    previous = current;
    return { turn, facts, fault, inputs: views };
  });
}

function labelOf({ role, name }: ModelInput): string {
  if (role === "tool_definition") return `tool ${oneLine(name ?? "")}`;
  return role === "tool" ? "tool result" : role;
}

function textOf({ text, omitted }: ModelInput, wasShown: boolean): string {
  if (omitted !== undefined) return `(${plural(omitted, "character")}, past the limit of what is kept)`;
  return wasShown ? clipBytes(text, REMINDER_BYTES) : text;
}
