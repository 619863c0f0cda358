import { getInput } from "@actions/core";
import * as z from "zod";
import type { Diagnostic } from "../core/types/diagnostic.ts";
import { tryParseJson } from "../core/util/json.ts";
import { sampleSize, share } from "../core/util/shares.ts";

const text = z.string().optional();
const trueOrFalse = z.stringbool({ truthy: ["true"], falsy: ["false"], error: "must be true or false" });
const flag = trueOrFalse.default(false);
const count = (error: string) =>
  z
    .string()
    .regex(/^[1-9]\d{0,8}$/, { error })
    .transform(Number);
const lines = z.string().transform((value) => value.split(/\s*\n\s*/));

const inputs = z.object({
  config: text,
  "working-directory": z.string().default("."),
  suite: text,
  scenarios: lines.optional(),
  logs: lines.optional(),
  checks: text,
  sample: sampleSize.optional(),
  "min-pass-rate": share.optional(),
  "keep-personal-data": flag,
  agent: text,
  "agent-version": text,
  baseline: text,
  trials: count("must be a whole number from 1").optional(),
  parallelism: z
    .string()
    .regex(/^(auto|[1-9]\d{0,8})$/, { error: "must be a whole number from 1, or auto" })
    .transform((value) => (value === "auto" ? value : Number(value)))
    .optional(),
  "fail-fast": flag,
  "fail-on-any": flag,
  reuse: trueOrFalse.optional(),
  "max-cost": z
    .string()
    .regex(/^(?=.*[1-9])\d{0,9}\.?\d{1,9}$/, { error: "must be an amount in USD above 0, such as 2.50" })
    .transform(Number)
    .optional(),
  "api-url": z.url({ protocol: /^https?$/, error: "must be an http or https URL" }).optional(),
  "api-token": text,
  project: z.string().max(255, { error: "must have at most 255 characters" }).optional(),
  cache: trueOrFalse.default(true),
  "github-token": text,
  "check-name": text,
  comment: z.enum(["always", "failure", "never"], { error: "must be always, failure or never" }).default("always"),
  diff: flag,
  "nightly-issue": flag,
  junit: text,
  // Outside a matrix, GitHub gives `null`.
  matrix: z.preprocess((value) => tryParseJson(String(value)), z.record(z.string(), z.json()).catch({})),
});
export type Inputs = z.infer<typeof inputs>;

export interface ReadInputs {
  inputs: Inputs;
  /** The names of those that were given a bad value. */
  invalid: string[];
  diagnostics: Diagnostic[];
}

/** Reads the step's inputs. A bad one falls back to its default, so that the good ones still say where to report it. */
export function readInputs(): ReadInputs {
  const given = Object.fromEntries(Object.keys(inputs.shape).map((name) => [name, getInput(name) || undefined]));
  const invalid: string[] = [];
  const diagnostics = (inputs.safeParse(given).error?.issues ?? []).map((issue) => {
    const name = String(issue.path[0]);
    const message = `The input \`${name}\` ${issue.message}, not ${JSON.stringify(given[name])}.`;
    given[name] = undefined;
    invalid.push(name);
    return { message };
  });
  const read = inputs.parse(given);
  return { inputs: read, invalid, diagnostics: [...diagnostics, ...unusedInputs(read)] };
}

const FOR_LOGS = ["checks", "sample", "min-pass-rate", "keep-personal-data"] as const;
const FOR_SCENARIOS = [
  "suite",
  "scenarios",
  "agent",
  "agent-version",
  "baseline",
  "trials",
  "fail-fast",
  "fail-on-any",
  "reuse",
] as const;

/** A step either plays scenarios or grades logs. An input of the other kind shows that it would not do what was meant. */
function unusedInputs(given: Inputs): Diagnostic[] {
  const isSet = (name: keyof Inputs) => given[name] !== undefined && given[name] !== false;
  const messages = given.logs
    ? FOR_SCENARIOS.filter(isSet).map(
        (name) => `The input \`${name}\` is for scenarios, and cannot be used with \`logs\`.`,
      )
    : FOR_LOGS.filter(isSet).map((name) => `The input \`${name}\` is for grading logs, but \`logs\` is empty.`);
  if (given.logs && !given.checks) messages.push("The input `logs` needs the input `checks`.");
  return messages.map((message) => ({ message }));
}
