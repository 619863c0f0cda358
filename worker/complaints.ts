import { LineCounter } from "yaml";
import type * as z from "zod";
import { isObject } from "../core/json.ts";
import { Located, type Position } from "../core/language/located.ts";
import { parseAt } from "../core/language/parse.ts";
import { Problems } from "../core/language/problems.ts";
import type { Diagnostic } from "../core/result/diagnostic.ts";

/** What is wrong with a request's body or query, in the words used for a config's mistakes. */
export function complaintsAbout(value: unknown, schema: z.ZodType): Diagnostic[] {
  const problems = new Problems();
  parseAt(schema, located(value, { file: { path: "", text: "", lines: new LineCounter() }, offset: 0 }), problems);
  return problems.toError().diagnostics.map(({ message, hint }) => ({ message, hint }));
}

function located(value: unknown, position: Position): Located {
  const inner = (item: unknown) => located(item, position);
  if (Array.isArray(value)) return Located.list(value.map(inner), position);
  if (!isObject(value)) return new Located(value, position);
  return Located.map(
    Object.entries(value).map(([key, item]) => [key, inner(item)]),
    position,
  );
}
