import type { Estimate } from "../../core/types/estimate.ts";
import { printable, withoutLogCommands } from "../text.ts";
import { estimateFacts } from "../view/estimate.ts";

const LABEL_WIDTH = "conversations: ".length;

/** What `run --dry-run` prints. */
export function renderEstimate(estimate: Estimate): string {
  const facts = estimateFacts(estimate).map(([label, text]) => (label && `${label}:`).padEnd(LABEL_WIDTH) + text);
  return withoutLogCommands(printable(`${["Dry run: nothing was called.", ...facts].join("\n")}\n`));
}
