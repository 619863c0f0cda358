import { type Counts, judged, passRate } from "./statistics.ts";

export interface Standing {
  name: string;
  here: Counts;
  minPassRate: number;
  critical: boolean;
  convicted?: boolean;
}

/** Why a scenario's own trials do not clear it for a deploy. No baseline excuses anything here. */
export function shortfallOf(
  { name, here, minPassRate, critical, convicted }: Standing,
  wanted: number,
): string | undefined {
  const score = `${here.passed} of ${judged(here)} trials`;
  if (critical && here.failed > 0) return `${name} is critical, and passed only ${score}.`;
  if (passRate(here) < minPassRate) return `${name} passed ${score}, under its min_pass_rate of ${minPassRate}.`;
  if (convicted) return `${name} blocked its run before a retry, which cannot clear it. Start a new run.`;
  if (judged(here) < wanted) return `${name} was judged in ${judged(here)} of the ${wanted} trials that it asks for.`;
  return undefined;
}
