import type { Path } from "../../match/difference.ts";

/** Something in a scenario that does not do what it seems to say. */
export interface Finding {
  message: string;
  hint: string;
  /** It is certainly a mistake, so the files are refused. Any other finding is a warning. */
  isCertain?: boolean;
  /** Where it is inside the value that was searched. */
  path?: Path;
}

/** Puts `steps` before each finding's path. */
export function within(steps: Path, findings: Finding | Finding[] | undefined): Finding[] {
  return [findings ?? []].flat().map((finding) => ({ ...finding, path: [...steps, ...(finding.path ?? [])] }));
}
