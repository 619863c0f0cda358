import { LineCounter } from "yaml";
import type * as z from "zod";
import { Problems } from "../../core/config/problems.ts";
import { Located } from "../../core/config/yaml/located.ts";
import { parseAt } from "../../core/config/yaml/parse.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { isObject, type Json } from "../../core/util/json.ts";
import { type Path, placeOf } from "./places.ts";

const NO_LINES = new LineCounter();

/** Parses a value that the user knows by the path `at`. It throws mistakes in the words that a YAML file's get. */
export function parseObject<T>(schema: z.ZodType<T>, value: Json, at: Path): T {
  const { data } = schema.safeParse(value);
  if (data !== undefined) return data;
  const problems = new Problems();
  parseAt(schema, located(value, at), problems);
  // The lines are not real, and could hold a secret.
  throw new InvalidInput(problems.toError().diagnostics.map(({ source: _, ...rest }) => ({ ...rest, column: 0 })));
}

/** Puts each value in an empty file that is named for its path. */
function located(value: Json, path: Path): Located {
  const position = { file: { path: placeOf(path), text: "", lines: NO_LINES }, offset: 0 };
  if (Array.isArray(value))
    return Located.list(
      value.map((item, index) => located(item, [...path, index])),
      position,
    );
  if (!isObject(value)) return new Located(value, position);
  return Located.map(
    Object.entries(value).map(([key, item]) => [key, located(item, [...path, key])]),
    position,
  );
}
