import { LineCounter } from "yaml";
import type * as z from "zod";
import { Problems } from "../../core/config/problems.ts";
import { Located, type Position } from "../../core/config/yaml/located.ts";
import { parseAt } from "../../core/config/yaml/parse.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import type { Json } from "../../core/util/json.ts";
import { type Path, placeOf } from "./places.ts";

const NO_LINES = new LineCounter();

/** Parses a value that the user knows by the path `at`. It throws mistakes in the words that a YAML file's get. */
export function parseObject<T>(schema: z.ZodType<T>, value: Json, at: Path): T {
  const { data } = schema.safeParse(value);
  if (data !== undefined) return data;
  const problems = new Problems();
  const located = Located.from(value, (path) => positionOf([...at, ...path]));
  parseAt(schema, located, problems);
  // The lines are not real, and could hold a secret.
  throw new InvalidInput(problems.toError().diagnostics.map(({ source: _, ...rest }) => ({ ...rest, column: 0 })));
}

/** Puts a value in an empty file that is named for its path. */
function positionOf(path: Path): Position {
  return { file: { path: placeOf(path), text: "", lines: NO_LINES }, offset: 0 };
}
