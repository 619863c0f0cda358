// The assertion that one of the user's own functions decides. The trial has the client run it before grading begins.
import * as z from "zod";
import {
  type CheckResponse,
  type CodeFunction,
  DEFAULT_FUNCTION_SECONDS,
  functionName,
  functionTimeout,
  labelOf,
} from "../../net/code-protocol.ts";
import { digest } from "../../util/digest.ts";
import { json } from "../../util/field-schemas.ts";
import { canonicalJson, isObject, type Json, own } from "../../util/json.ts";
import { type Assertion, defineAssertion, type Evidence } from "./assertion-type.ts";
import { missingEvidence } from "./capabilities.ts";

const longForm = z.strictObject({
  run: functionName.describe("The function, as a path from this file's folder and an export: `./checks.ts#total`."),
  with: json.optional().describe("The function's second argument. Its strings may contain `{{name}}`."),
  timeout_seconds: functionTimeout
    .optional()
    .describe(`How many seconds the function may take. The default is ${DEFAULT_FUNCTION_SECONDS}.`),
});

/** A `check` in its long form. Compiling adds `function`, which is what `run` names. */
export type CodeCheck = z.infer<typeof longForm> & { function?: CodeFunction };

export const codeCheck = defineAssertion<CodeCheck>({
  name: "check",
  description: "A function of your own, exported from a JavaScript or TypeScript file, accepts the conversation.",
  schema: z.union([functionName, longForm]).transform((value) => (typeof value === "string" ? { run: value } : value)),
  resembles: (value) =>
    typeof value === "string"
      ? functionName.safeParse(value).success || /^\.\.?\//.test(value)
      : isObject(value) && "run" in value,
  mayNeed: "tool_calls",
  check(value, evidence) {
    const response = responseTo(value, evidence);
    if (!response || "broken" in response || response.pass) return undefined;
    const { reason, expected = `${nameOf(value)} passes`, actual = reason ?? "it returned false", turn } = response;
    const [headline] = reason?.trim().split("\n") ?? [];
    return {
      message: `The check ${nameOf(value)} failed${headline ? `: ${headline}` : ""}`,
      expected,
      actual,
      turn: evidence.turns.some((record) => record.turn === turn) ? turn : undefined,
    };
  },
  unmeasured(evidence, value) {
    const response = responseTo(value, evidence);
    if (!response) return `${nameOf(value)} was not run`;
    if ("broken" in response) return response.broken;
    const doubt = response.read_tool_calls && doubtAboutCalls(evidence);
    return doubt ? `${nameOf(value)} reads \`tool_calls\`, but ${doubt}` : undefined;
  },
});

/** The value of an assertion, if it is a `check`. */
export function codeCheckIn({ name, value }: Pick<Assertion, "name" | "value">): CodeCheck | undefined {
  return name === codeCheck.name ? (value as Json & CodeCheck) : undefined;
}

/** The key of a check's response among a conversation's `checkResponses`. */
export function responseKey(value: CodeCheck, step: number | undefined): string {
  return digest(canonicalJson([value, step ?? null])).slice(0, 16);
}

function responseTo(value: CodeCheck, { checkResponses, step }: Evidence): CheckResponse | undefined {
  return own(checkResponses, responseKey(value, step));
}

function nameOf(value: CodeCheck): string {
  return value.function ? labelOf(value.function) : value.run;
}

/** Why the list of calls may be incomplete. Which tools the function looks for is unknown, so any doubt counts. */
function doubtAboutCalls(evidence: Evidence): string | undefined {
  for (const { turn, late_calls: [late] = [], overlooked_calls: [overlooked] = [] } of evidence.turns) {
    if (late) return `the model called ${late} on turn ${turn} after the agent had answered`;
    if (overlooked) return `a call on turn ${turn} may not have been read. ${overlooked.cause}`;
  }
  return missingEvidence("tool_calls", evidence);
}
