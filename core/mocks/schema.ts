import * as z from "zod";
import type { Json } from "../json.ts";
import { json, text } from "../language/primitives.ts";

export const mockSchema = z
  .strictObject({
    returns: json
      .optional()
      .describe("The tool's result. A string reaches the agent as it is, any other value as JSON."),
    error: text.optional().describe("The call fails with this message."),
  })
  .refine((mock) => Object.keys(mock).length === 1, "needs either `returns` or `error`");

export interface Mock {
  returns?: Json;
  error?: string;
}
