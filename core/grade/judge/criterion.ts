import type { Check } from "../../types/trial.ts";

/** A statement about the conversation that the judge accepts or rejects. */
export interface Criterion {
  text: string;
  /** Asks for a score from 0 to 1, which must reach this. */
  minScore?: number;
  /** Set when the criterion is about the answers of these turns alone. */
  turns?: number[];
}

/** A criterion's result, derived in code from the judge's verified answer. */
export type Judgement = Pick<Check, "evidence" | "score" | "turn"> & { passed: boolean; reason: string };
