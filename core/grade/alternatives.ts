// Decides an `any_of` from the results of the checks in its alternatives.
import type { Span } from "../types/diagnostic.ts";
import type { Check } from "../types/trial.ts";
import { UNMET } from "./assertions/assertion-type.ts";

type Status = Check["status"];

/** The first of `order` that any of the statuses is. */
const firstOf = (order: Status[], statuses: Status[]) => order.find((status) => statuses.includes(status)) as Status;

/** All of an alternative's checks must hold. It is `skipped` while the judge could still make it pass. */
export function statusOfAlternative(results: Check[]): Status {
  return firstOf(
    ["failed", "errored", "skipped", "passed"],
    results.map(({ status }) => status),
  );
}

/** One alternative that holds is enough. It fails only if every one is known to have failed. */
export function resultOfAlternatives(alternatives: Check[][]): Omit<Check, "id" | "assertion" | keyof Span> {
  const statuses = alternatives.map(statusOfAlternative);
  const status = firstOf(["passed", "skipped", "errored", "failed"], statuses);
  if (status === "skipped") return { status };
  if (status === "passed") {
    const held = alternatives[statuses.indexOf(status)] as Check[];
    const evidence = held.flatMap((result) => result.evidence ?? []);
    return { status, turn: held.at(-1)?.turn, ...(evidence.length > 0 && { evidence }) };
  }
  const causes = alternatives.map(
    (results, index) => results.find((result) => result.status === statuses[index]) as Check,
  );
  const numbered = (describe: (cause: Check) => string | undefined) =>
    causes.map((cause, index) => `(${index + 1}) ${describe(cause)}`);
  const reasons = numbered(({ message }) => message).join("; ");
  const turns = causes.flatMap(({ turn }) => turn ?? []);
  const turn = turns.length > 0 ? Math.max(...turns) : undefined;
  if (status === "errored") return { status, turn, message: `any_of has no alternative known to hold: ${reasons}` };
  return {
    status,
    turn,
    message: `No alternative holds: ${reasons}`,
    expected: numbered(({ expected }) => expected).join(", or "),
    actual: numbered(({ actual }) => actual).join("; "),
    causes: causes.every((cause) => cause.causes) ? UNMET : undefined,
  };
}
