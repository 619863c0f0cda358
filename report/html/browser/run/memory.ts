// What a run's page keeps for the life of the tab, so that it is the same after reading a trial.
import type { Filters } from "./filter.ts";

interface Memory {
  filters?: Filters;
  /** The id of the row whose trial was opened. */
  opened?: string;
}

const key = () => `tableread ${document.getElementById("run")?.dataset.run}`;

export function recall(): Memory {
  try {
    return JSON.parse(sessionStorage.getItem(key()) ?? "{}");
  } catch {
    return {};
  }
}

export function remember(more: Memory): void {
  try {
    sessionStorage.setItem(key(), JSON.stringify({ ...recall(), ...more }));
  } catch {
    // The browser's settings forbid storage, and the page works without it.
  }
}
