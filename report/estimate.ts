import type { Estimate } from "../core/types/estimate.ts";
import { printable, withoutLogCommands } from "./text.ts";
import { usageFacts } from "./usage.ts";

export function renderEstimate(estimate: Estimate): string {
  const {
    scenarios,
    skipped,
    conversations,
    most_top_up_conversations: topUp,
    most_extra_conversations: extra,
  } = estimate;
  const facts = usageFacts(estimate.usage);
  const lines = [
    "Dry run: nothing was called.",
    `scenarios:     ${scenarios}${skipped > 0 ? ` (and ${skipped} skipped)` : ""}`,
    `conversations: ${conversations} if every trial passes`,
    topUp > 0 && `               up to ${topUp} more to fill this branch's baseline`,
    extra > 0 && `               up to ${extra} more to settle failures`,
    facts.length > 0
      ? `roughly:       ${facts.join(" · ")}, for those ${conversations}`
      : "tokens:        none of Tableread's own; an agent that is a service spends out of sight",
    estimate.unpriced_models.length > 0 &&
      `no price for:  ${estimate.unpriced_models.join(", ")} (see \`prices\` in the config)`,
  ];
  return lines.flatMap((line) => (line ? `${withoutLogCommands(printable(line))}\n` : [])).join("");
}
