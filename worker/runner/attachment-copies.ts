// An agent type that sends the whole conversation on every turn remembers each attachment. A trial may be saved at
// any step, so the saved state names the attachment, which the plan has, in place of a copy.
import type { Trial, TrialState } from "../../core/play/state.ts";
import { textOfBase64 } from "../../core/util/base64.ts";
import { mapStrings } from "../../core/util/json.ts";

/** A smaller file stays as it is. Its text could also be found inside a name. */
const SMALLEST_NAMED = 1024;

type Source = Pick<Trial, "scenario" | "plan">;

/** The forms in which a trial's attachments are sent, each with its name. */
function formsOf({ scenario, plan }: Source): [content: string, name: string][] {
  const files = scenario.script.flatMap((step) => step.attachments ?? []);
  const forms = files.flatMap(({ digest, media_type }): [string, string][] => {
    const base64 = plan.attachments[digest] ?? "";
    const text = media_type.startsWith("text/") ? textOfBase64(base64) : "";
    return [
      [base64, `<attachment ${digest} in base64>`],
      [text, `<attachment ${digest} as text>`],
    ];
  });
  return forms.filter(([content]) => content.length >= SMALLEST_NAMED);
}

/** Rewrites each text in the agent's memory, for each form of each attachment. */
function rewritten(
  state: TrialState,
  source: Source,
  rewrite: (text: string, content: string, name: string) => string,
): TrialState {
  if (state.agentMemory === undefined) return state;
  const forms = formsOf(source);
  if (forms.length === 0) return state;
  const rewriteAll = (text: string) => forms.reduce((result, [content, name]) => rewrite(result, content, name), text);
  return { ...state, agentMemory: mapStrings(state.agentMemory, rewriteAll) };
}

export function withAttachmentsNamed(state: TrialState, source: Source): TrialState {
  return rewritten(state, source, (text, content, name) => text.replaceAll(content, () => name));
}

export function withAttachmentsRestored(state: TrialState, source: Source): TrialState {
  return rewritten(state, source, (text, content, name) => text.replaceAll(name, () => content));
}
