import type { Estimate } from "../../core/types/estimate.ts";
import { printable, withoutLogCommands } from "../text.ts";
import { usageFacts } from "../view/usage.ts";

/** What `run --dry-run` prints. */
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
    extra > 0 && `               up to ${extra} more to settle whether a failure is real or flaky`,
    facts.length > 0
      ? `roughly:       ${facts.join(" · ")}, for ${topUp > 0 ? `all ${conversations + topUp}, with those that fill the baseline` : `those ${conversations}`}`
      : "tokens:        none used by Tableread; what the agent's own service uses cannot be estimated",
    facts.length > 0 &&
      estimate.unseen_agents.length > 0 &&
      `not included:  what ${estimate.unseen_agents.join(", ")} spends itself, which --max-cost sees only if it is reported`,
    estimate.unpriced_models.length > 0 &&
      `no price for:  ${estimate.unpriced_models.join(", ")} (see \`prices\` in the config)`,
  ];
  return lines.flatMap((line) => (line ? `${withoutLogCommands(printable(line))}\n` : [])).join("");
}
