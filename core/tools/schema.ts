import * as z from "zod";
import { objectPattern } from "../match/pattern.ts";
import { DEFAULT_FUNCTION_SECONDS, functionName, functionTimeout } from "../net/code-protocol.ts";
import { flag, headers, httpUrl, integer, json, oneOrMore, text, valueLike } from "../util/field-schemas.ts";
import type { Json } from "../util/json.ts";
import type { LiveTarget, MockCondition } from "./mock.ts";

/** The value of `use` that chooses among the shared mocks at each call. */
export const AUTO = "auto";
const MAX_WAIT_SECONDS = 120;
/** The keys that say how a mock answers. Every mock has exactly one. */
const FORMS = ["returns", "returns_file", "error", "sequence", "cases", "lookup", "use", "live", "run"];

/** A mock as it is written in YAML. */
export interface MockKeys {
  returns?: Json;
  returns_file?: string;
  error?: string;
  sequence?: MockKeys[];
  cases?: (MockKeys & MockCondition)[];
  lookup?: { file: string; by: string | string[]; otherwise?: MockKeys };
  use?: string;
  live?: LiveTarget;
  run?: string;
  timeout_seconds?: number;
  delay_ms?: number;
}

const live = z
  .strictObject({
    url: httpUrl
      .optional()
      .describe(
        "The URL that receives each call as a POST, with the arguments as its body. Give either `url` or `mcp`.",
      ),
    mcp: httpUrl
      .optional()
      .describe("The URL of an MCP server that has a tool of the same name. Give either `url` or `mcp`."),
    private: flag
      .optional()
      .describe(
        "Set it to `true` if a deployed Worker cannot reach the service. Calls then go through the client's relay.",
      ),
    headers: headers.optional().describe("HTTP headers that are sent with each call."),
    timeout_seconds: valueLike(z.number().positive().max(MAX_WAIT_SECONDS))
      .default(30)
      .describe("How many seconds a call may take."),
  })
  .refine(({ url, mcp }) => (url === undefined) !== (mcp === undefined), "needs exactly one of `url`, `mcp`");

const answerKeys = {
  returns: json.optional().describe("The tool's result. A string reaches the agent as it is, any other value as JSON."),
  returns_file: text
    .optional()
    .describe("A file that holds the tool's result. A JSON or YAML file is read as data, and any other file as text."),
  error: text.optional().describe("The tool call fails with this message."),
  use: text
    .optional()
    .describe(
      "The name of one of this tool's shared mocks in the config. With `auto`, one of them is chosen at each call.",
    ),
  live: live.optional().describe("Forwards the call to a real service, and returns its answer."),
  run: functionName
    .optional()
    .describe("A function of your own answers, named by a path from this file's folder: `./mocks.ts#refund`."),
  timeout_seconds: functionTimeout
    .optional()
    .describe(`With \`run\`: how many seconds the function may take. The default is ${DEFAULT_FUNCTION_SECONDS}.`),
  delay_ms: integer(0, MAX_WAIT_SECONDS * 1000)
    .optional()
    .describe("How many milliseconds to wait before answering. The wait counts as the agent's time."),
};

const conditionKeys = {
  when: objectPattern.optional().describe("The mock applies only to a call whose arguments match this pattern."),
  after: text.optional().describe("The mock applies only after a call of the named tool has succeeded."),
};

const hasOneForm = (mock: object) => FORMS.filter((form) => form in mock).length === 1;
const ONE_FORM = `needs exactly one of ${FORMS.map((form) => `\`${form}\``).join(", ")}`;

const mockWith = (keys: z.ZodRawShape) => z.strictObject(keys).refine(hasOneForm, ONE_FORM) as z.ZodType<MockKeys>;

/** Returns a mock's keys, including `sequence`, `cases` and `lookup`, whose nested mocks take the `inner` keys. */
function withNestedForms(inner: z.ZodRawShape) {
  const lookup = z.strictObject({
    file: text.describe("A JSON or YAML file that holds the records, as a list or a map."),
    by: oneOrMore(text).describe(
      "The names of the arguments to look up. A record matches when its fields of the same names have the same values.",
    ),
    otherwise: mockWith(inner).optional().describe("The mock that answers when no record matches."),
  });
  const oneCase = mockWith({ ...conditionKeys, ...inner });
  return {
    ...answerKeys,
    sequence: z
      .array(mockWith(inner))
      .min(1)
      .optional()
      .describe("A list of mocks that answer one call each, in order. The last one answers all later calls."),
    cases: z
      .array(oneCase)
      .min(1)
      .optional()
      .describe(
        "A list of mocks with `when` or `after` conditions. The first one whose conditions hold answers the call.",
      ),
    lookup: lookup.optional().describe("Answers with the record of a file that matches the call's arguments."),
  };
}

/** Mocks nest two levels deep. The schema is not recursive, because the editor's schemas could not follow that. */
const mockKeys = withNestedForms(withNestedForms(answerKeys));

export const mockSchema = mockWith(mockKeys);

export const weightSchema = valueLike(z.number().min(0));

export const sharedMockSchema = z
  .strictObject({
    ...mockKeys,
    ...conditionKeys,
    priority: valueLike(z.number())
      .default(0)
      .describe(
        "Among the shared mocks that apply to a call, `use: auto` chooses from those with the highest priority.",
      ),
    weight: weightSchema
      .default(1)
      .describe(
        "How likely `use: auto` is to choose this mock, relative to others of the same priority. With 0, it is used only by name.",
      ),
  })
  .refine(hasOneForm, ONE_FORM);

export const sharedMocksSchema = z.record(
  z.string().refine((name) => name !== AUTO, "cannot be a mock's name, since `use: auto` chooses among them"),
  sharedMockSchema,
);
