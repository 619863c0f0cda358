import { rerunOptions, type Tried, trySuggestion } from "../../authoring/suggest/apply.ts";
import { loadFailures, type Suggestion, suggestChange } from "../../authoring/suggest/index.ts";
import { prepareSuite } from "../../client/prepare.ts";
import { lines } from "../../report/columns.ts";
import { printable, withoutLogCommands } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { showProgress } from "../progress.ts";
import { paintFor } from "../terminal.ts";
import { budgetOf } from "./run.ts";

interface SuggestFlags extends ConnectionFlags {
  agent?: string;
  apply?: boolean;
  maxCost?: string;
  maxTokens?: string;
  json?: boolean;
}

export async function suggest(id: string | undefined, flags: SuggestFlags): Promise<number> {
  const signal = watchInterruption();
  try {
    const code = await suggestAndTry(id, flags, signal);
    return signal.aborted ? EXIT_CODES.interrupted : code;
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.interrupted;
    throw error;
  }
}

async function suggestAndTry(id: string | undefined, flags: SuggestFlags, signal: AbortSignal): Promise<number> {
  const failed = await loadFailures(
    { ...connectionOf(flags), ...budgetOf({ maxCost: flags.maxCost, maxTokens: flags.maxTokens }), agent: flags.agent },
    id,
  );
  // A suite that cannot run must not show only once the model has been paid.
  if (flags.apply) prepareSuite(rerunOptions(failed));
  const suggestion = await suggestChange(failed, signal);
  if (!flags.json) process.stdout.write(renderSuggestion(suggestion));
  let tried: Tried | undefined;
  if (flags.apply && suggestion.diff) {
    const display = showProgress(process.stderr, paintFor(process.stderr));
    tried = await trySuggestion(failed, suggestion, { signal, onProgress: display.update }).finally(() =>
      display.close(),
    );
  }
  const { prompt: _, ...shown } = suggestion;
  if (flags.json) process.stdout.write(`${JSON.stringify({ ...shown, tried }, null, 2)}\n`);
  else if (tried) process.stdout.write(renderTried(tried));
  else if (suggestion.diff)
    process.stdout.write(lines("Nothing was written. --apply asks again, and tries the change as a version."));
  if (!suggestion.diff || tried?.broke.length) return EXIT_CODES.failed;
  return EXIT_CODES[tried?.verdict ?? "passed"];
}

function renderSuggestion({ reason, diff, notes }: Suggestion): string {
  // Tabs and line ends stay, or the diff would not apply.
  const shown = diff.replace(/[^\t\r\n]+|\r(?!\n)/g, printable);
  const change = diff ? withoutLogCommands(shown) : "The model proposes no change to the prompt.\n";
  return [lines(reason), change, lines(...notes)].join("\n");
}

function renderTried(tried: Tried): string {
  const list = (title: string, names: string[]) => `${title}: ${names.join(", ") || "none"}`;
  const ifAny = (title: string, names: string[]) => (names.length > 0 ? [list(title, names)] : []);
  return lines(
    "",
    `Added the version ${tried.version}, with the prompt ${tried.prompt_file}. The live prompt is as it was.`,
    `Its run is ${tried.run_id} (${tried.verdict}). ${tried.stopped?.message ?? ""}`,
    list("Fixed", tried.fixed),
    list("Broke", tried.broke),
    ...ifAny("Still failing", tried.still_failing),
    ...ifAny("Failing, with no earlier verdict", tried.failing_without_comparison),
    ...ifAny("Errored", tried.errored),
    `A few trials can differ by chance. To be surer: tableread compare --agent-version ${tried.version}`,
  );
}
