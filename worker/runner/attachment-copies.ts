// An agent type that sends the whole conversation on every turn remembers each attachment. A trial is saved after every
// step, so the saved state names the attachment, which the plan has, in place of a copy.
import * as z from "zod";
import type { Trial, TrialState } from "../../core/play/state.ts";
import { mapStrings } from "../../core/util/json.ts";

/** A smaller file stays as it is. Its text could also be found inside a name. */
const SMALLEST_NAMED = 1024;

type Source = Pick<Trial, "scenario" | "plan">;

/** The forms in which a trial's attachments are sent, each with its name. */
function formsOf({ scenario, plan }: Source): [content: string, name: string][] {
  const files = scenario.script.flatMap((step) => step.attachments ?? []);
  const forms = files.flatMap(({ digest, media_type }): [string, string][] => {
    const base64 = plan.attachments[digest] ?? "";
    const text = media_type.startsWith("text/") ? new TextDecoder().decode(z.util.base64ToUint8Array(base64)) : "";
    return [
      [base64, `<attachment ${digest} in base64>`],
      [text, `<attachment ${digest} as text>`],
    ];
  });
  return forms.filter(([content]) => content.length >= SMALLEST_NAMED);
}

function replaced(state: TrialState, pairs: [string, string][]): TrialState {
  if (pairs.length === 0 || state.agentMemory === undefined) return state;
  const replace = (text: string) => pairs.reduce((result, [from, to]) => result.replaceAll(from, () => to), text);
  return { ...state, agentMemory: mapStrings(state.agentMemory, replace) };
}

export function withAttachmentsNamed(state: TrialState, source: Source): TrialState {
  return replaced(state, formsOf(source));
}

export function withAttachmentsRestored(state: TrialState, source: Source): TrialState {
  return replaced(
    state,
    formsOf(source).map(([content, name]) => [name, content]),
  );
}
