// Which runs a baseline's trials came from. With that, two copies of a baseline merge without counting a trial twice.
import { EMPTY_WINDOW, joined, latest, type Window, withoutLatest } from "../../core/gate/window.ts";

/** The trials in a window that one run added. It is stored. */
export interface Contribution {
  /** Empty for the trials from before contributions were stored. */
  runId: string;
  trials: number;
  /** The time of the run's commit or, if that is later, the previous contribution's order. */
  order: number;
  /** When it was written, which orders the runs of one commit. */
  at: number;
  /** Set if the run discarded the trials before its own. */
  restarts?: true;
}

export interface TracedWindow extends Window {
  /** Oldest first, and covering the whole window. Absent in older data. */
  contributions?: Contribution[];
}

type Part = Omit<Contribution, "trials"> & { window: Window };

/** A window with a run's trials at its end, in place of the `taken` trials that the same run added before. */
export function withRun(
  before: TracedWindow,
  run: { runId: string; committedAt?: number; trials: Window; restarts: boolean; taken: number },
  size: number,
): TracedWindow {
  const { runId, committedAt = 0, trials, restarts, taken } = run;
  const { contributions } = before;
  const earlier = partsOf({
    ...withoutLatest(before, taken),
    contributions: taken > 0 ? contributions?.slice(0, -1) : contributions,
  });
  const order = Math.max(committedAt, contributions?.at(-1)?.order ?? 0);
  const part: Part = { runId, order, at: Date.now(), restarts: restarts || undefined, window: trials };
  return windowOf(restarts ? [part] : [...earlier, part], size);
}

/**
 * The `later` of two copies of a window, with the trials that only the `earlier` has, in the order of their commits.
 * Only the later copy's restart discards trials, just as a run of an older commit never overrules a newer one.
 */
export function mergedWindow(later: TracedWindow, earlier: TracedWindow, size: number): TracedWindow {
  // Nothing says which of the other copy's trials this one already has.
  if (!later.contributions) return later;
  const own = partsOf(later);
  const restart = own.find(({ restarts }) => restarts);
  const missing = partsOf(earlier)
    .filter((part) => !own.some(({ runId }) => runId === part.runId) && (!restart || byAge(part, restart) > 0))
    .map((part) => ({ ...part, restarts: undefined }));
  // The run that wrote the later copy stays last, since it may yet replace its trials.
  return windowOf([...[...own.slice(0, -1), ...missing].sort(byAge), ...own.slice(-1)], size);
}

function byAge(a: Part, b: Part): number {
  return a.order - b.order || a.at - b.at;
}

function partsOf(all: TracedWindow): Part[] {
  const { contributions = [{ runId: "", trials: all.window.length, order: 0, at: 0 }] } = all;
  let rest: Window = all;
  const newestFirst = contributions.toReversed().map(({ trials, ...contribution }) => {
    const window = latest(rest, trials);
    rest = withoutLatest(rest, trials);
    return { ...contribution, window };
  });
  return newestFirst.reverse();
}

/** The latest `size` trials of the parts. */
function windowOf(parts: Part[], size: number): TracedWindow {
  let room = size;
  const newestFirst = parts.toReversed().flatMap(({ window, ...contribution }) => {
    const trials = Math.min(room, window.window.length);
    room -= trials;
    return trials > 0 ? { ...contribution, trials } : [];
  });
  const all = parts.map(({ window }) => window).reduce(joined, EMPTY_WINDOW);
  return { ...latest(all, size), contributions: newestFirst.reverse() };
}
