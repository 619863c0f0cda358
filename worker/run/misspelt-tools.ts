// A misspelt tool name shows only beside the real one, which another scenario or an earlier run may have called.
import { misspeltTool, withMisspeltTool } from "../../core/grade/misspelt-tools.ts";
import { setReplay } from "./reuse.ts";
import type { RunStore } from "./store.ts";

/** Turns into errors the passes of every check whose tool name seems to be a typo. Call it once the queue is empty. */
export function rejectMisspeltTools(store: RunStore): void {
  const suspects = store.documents.get("unconfirmed_tools");
  if (!suspects) return;
  const seen = [...store.results.toolsCalled, ...suspects.seenBefore];
  for (const [scenario, tools] of suspects.byScenario) {
    const found = misspeltTool(tools, seen);
    if (!found) continue;
    store.results.rejectPasses(scenario, (result) => withMisspeltTool(result, found));
    // It is played live, so that a trial reports the error.
    if (store.info(scenario).replay === "unchanged")
      setReplay(store, scenario, {
        kind: "error",
        reason: "A check names a tool that the agent does not seem to have.",
      });
  }
}
