/** Where pages lead. Scenarios and trials are counted from 0, in the order of the result. */
export interface Links {
  run(runId: string): string;
  trial(runId: string, scenario: number, trial: number): string;
  /** Absent for a reader who may see one run only. */
  history?(suite?: string): string;
}

export function trialAnchor(scenario: number, trial: number): string {
  return `s-${scenario}-t-${trial}`;
}

export const OFFLINE_LINKS: Links = {
  run: () => "#run",
  trial: (_runId, scenario, trial) => `#${trialAnchor(scenario, trial)}`,
};
