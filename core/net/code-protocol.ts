// How a trial has the client run the user's own functions. Each call is one request to `CLIENT_ORIGIN`. The client
// holds no state of a check or a mock, so a trial that is resumed or graded again needs nothing that it lost.
import * as z from "zod";
import { checkVerdict } from "../types/trial.ts";
import { valueLike } from "../util/field-schemas.ts";
import { parsedJson, parsedJsonObject } from "../util/json.ts";

export const CHECK_PATH = "/code/check";
export const MOCK_PATH = "/code/mock";
export const TURN_PATH = "/code/turn";
export const RELEASE_PATH = "/code/release";

/** How a scenario names a function: `./checks.ts#total`, or only the file for its default export. */
export const functionName = z.string().refine((name) => /^[^#]*\S\.[cm]?[jt]sx?(#[^#\s]+)?$/.test(name), {
  error: "must name a JavaScript or TypeScript file and its export, such as ./checks.ts#total",
});

export const functionTimeout = valueLike(z.number().positive().max(600));
export const DEFAULT_FUNCTION_SECONDS = 30;

/** An exported function. `file` is relative to the repository's root, and `digest` covers it and what it imports. */
export const codeFunction = z.object({ file: z.string(), name: z.string(), digest: z.string() });
export type CodeFunction = z.infer<typeof codeFunction>;

/** A function as messages and the plan name it. */
export function labelOf({ file, name }: Pick<CodeFunction, "file" | "name">): string {
  return name === "default" ? file : `${file}#${name}`;
}

/** Splits a name such as `checks.ts#total`. It undoes `labelOf`. */
export function targetOf(label: string): Pick<CodeFunction, "file" | "name"> {
  const [, file = label, name = "default"] = /^(.*\.[cm]?[jt]sx?)#([^#/]+)$/.exec(label) ?? [];
  return { file, name };
}

const call = z.object({ conversationId: z.string(), timeoutMs: z.number() });
/** The mocks' state as `devalue` flattens it, which keeps Maps and Dates. It is absent until a mock has run. */
const mockState = parsedJson.optional();
const printed = z.string().optional();

export const checkRequest = call.extend({
  function: codeFunction,
  /** The fields of the check's `Conversation`, but for `state`. */
  conversation: z.record(z.string(), z.unknown()),
  state: mockState,
  with: parsedJson.optional(),
  /** The fields that this conversation cannot give. A check that reads one is broken, for the reason `why`. */
  unknown: z.object({ fields: z.array(z.string()), why: z.string() }).optional(),
});
export type CheckRequest = z.infer<typeof checkRequest>;

/** `broken` says why a function gave no answer. */
const broken = z.object({ broken: z.string(), printed });

export const checkResponse = z.union([broken, checkVerdict.extend({ printed })]);
export type CheckResponse = z.infer<typeof checkResponse>;

export const mockRequest = call.extend({
  function: codeFunction,
  arguments: parsedJson,
  /** The fields of the mock's context that are data. */
  context: parsedJsonObject,
  state: mockState,
});
export type MockRequest = z.infer<typeof mockRequest>;

export const mockResponse = z.union([
  broken,
  z.object({
    answer: z.union([z.object({ error: z.string() }), z.object({ result: parsedJson })]),
    state: parsedJson,
    printed,
  }),
]);
export type MockResponse = z.infer<typeof mockResponse>;

export const turnRequest = call.extend({
  /** The plan's key for the agent. */
  agent: z.string(),
  /** The fields of the `Turn` that are data. */
  turn: z.looseObject({ tools_url: z.string().nullable() }),
  /** The header that ties a model request to this turn, if there is a gateway. */
  baggage: z.string().optional(),
});
export type TurnRequest = z.infer<typeof turnRequest>;

export const turnResponse = z.union([
  broken.extend({
    blame: z.enum(["agent", "agent_connection", "mock", "check"]).default("agent"),
    timedOut: z.boolean().optional(),
  }),
  z.object({ answer: parsedJson, ms: z.number() }),
]);
export type TurnResponse = z.input<typeof turnResponse>;

export const releaseRequest = call.pick({ conversationId: true });
