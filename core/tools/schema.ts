import * as z from "zod";
import { objectPattern } from "../match/pattern.ts";
import { flag, headers, httpUrl, integer, json, oneOrMore, text, valueLike } from "../util/field-schemas.ts";
import type { Json } from "../util/json.ts";
import type { Condition, LiveTarget } from "./mock.ts";

export const AUTO = "auto";
const LONGEST_WAIT_SECONDS = 120;
const FORMS = ["returns", "returns_file", "error", "sequence", "cases", "lookup", "use", "live"];

/** A mock as it is written. */
export interface MockKeys {
  returns?: Json;
  returns_file?: string;
  error?: string;
  sequence?: MockKeys[];
  cases?: (MockKeys & Condition)[];
  lookup?: { file: string; by: string | string[]; otherwise?: MockKeys };
  use?: string;
  live?: LiveTarget;
  delay_ms?: number;
}

const live = z
  .strictObject({
    url: httpUrl.optional().describe("Gets a POST with the call's arguments as its JSON body."),
    mcp: httpUrl.optional().describe("An MCP server that has a tool of the same name."),
    private: flag.optional().describe("A deployed Worker reaches it through the client's relay."),
    headers: headers.optional().describe("Sent with each call."),
    timeout_seconds: valueLike(z.number().positive().max(LONGEST_WAIT_SECONDS))
      .default(30)
      .describe("How long a call may take."),
  })
  .refine(({ url, mcp }) => (url === undefined) !== (mcp === undefined), "needs exactly one of `url`, `mcp`");

const answerKeys = {
  returns: json.optional().describe("The tool's result. A string reaches the agent as it is, any other value as JSON."),
  returns_file: text.optional().describe("A file with the result: data if it is JSON or YAML, otherwise text."),
  error: text.optional().describe("The call fails with this message."),
  use: text.optional().describe("The name of one of this tool's shared mocks, or `auto` to choose at each call."),
  live: live.optional().describe("Passes the call on to a real service."),
  delay_ms: integer(0, LONGEST_WAIT_SECONDS * 1000)
    .optional()
    .describe("Waits this long before answering. It counts as the agent's time."),
};

const conditionKeys = {
  when: objectPattern.optional().describe("Only for a call whose arguments match this."),
  after: text.optional().describe("Only once a call of this tool has succeeded."),
};

const hasOneForm = (mock: object) => FORMS.filter((form) => form in mock).length === 1;
const ONE_FORM = `needs exactly one of ${FORMS.map((form) => `\`${form}\``).join(", ")}`;

const mockOf = (keys: z.ZodRawShape) => z.strictObject(keys).refine(hasOneForm, ONE_FORM) as z.ZodType<MockKeys>;

/** Adds the forms that choose among mocks with the `inner` keys. */
function choosingAmong(inner: z.ZodRawShape) {
  const lookup = z.strictObject({
    file: text.describe("A JSON or YAML file of records, in a list or a map."),
    by: oneOrMore(text).describe("The arguments that must equal the record's fields of the same names."),
    otherwise: mockOf(inner).optional().describe("The answer when no record matches."),
  });
  const oneCase = mockOf({ ...conditionKeys, ...inner });
  return {
    ...answerKeys,
    sequence: z.array(mockOf(inner)).min(1).optional().describe("One answer per call. The last one repeats."),
    cases: z.array(oneCase).min(1).optional().describe("The first case whose conditions hold answers."),
    lookup: lookup.optional().describe("Answers with a record from a table."),
  };
}

/** Two levels and no recursion, which the editor's schemas could not follow. */
const mockKeys = choosingAmong(choosingAmong(answerKeys));

export const mockSchema = mockOf(mockKeys);

export const weightSchema = valueLike(z.number().min(0));

export const sharedMockSchema = z
  .strictObject({
    ...mockKeys,
    ...conditionKeys,
    priority: valueLike(z.number()).default(0).describe("`use: auto` prefers the highest."),
    weight: weightSchema.default(1).describe("Its share of the draws of `use: auto`. With 0 it is only used by name."),
  })
  .refine(hasOneForm, ONE_FORM);

export const sharedMocksSchema = z.record(
  z.string().refine((name) => name !== AUTO, "cannot be a mock's name, since `use: auto` chooses among them"),
  sharedMockSchema,
);
