import { LineCounter } from "yaml";
import type * as z from "zod";
import { Located, type Position } from "../core/config/yaml/located.ts";
import { parseAt } from "../core/config/yaml/parse.ts";
import { Problems } from "../core/config/yaml/problems.ts";
import type { Diagnostic } from "../core/types/diagnostic.ts";
import { isObject } from "../core/util/json.ts";

/** What is wrong with a request's body or query, in the words used for a config's mistakes. */
export function validationErrors(value: unknown, schema: z.ZodType): Diagnostic[] {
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
