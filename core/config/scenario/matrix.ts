import { toValue } from "../../util/field-schemas.ts";
import { asText, type Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Problems } from "../problems.ts";
import { scenarioKeys } from "../schema/scenario.ts";
import type { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";

/** The matrix names that set a scenario key. Any other name sets a variable. */
const SCENARIO_KEY_PATHS = new Map([
  ["caller_id", ["persona", "caller_id"]],
  ["style", ["persona", "style"]],
  ["channel", ["channel"]],
]);

/** A scenario with one combination of its matrix's values. */
export interface Variant {
  source: Located;
  /** What is appended to the scenario's name, such as `[style=terse]`. */
  suffix: string;
}

/** Returns a variant for each combination of the scenario's matrix, or the scenario itself if it has none. */
export function expandMatrix(source: Located, problems: Problems): Variant[] {
  const matrix = source.at("matrix");
  if (!matrix.isSet) return [{ source, suffix: "" }];
  if (!parseAt(scenarioKeys.matrix, matrix, problems)) return [];
  const size = matrix.entries().reduce((product, [, values]) => product * values.items().length, 1);
  if (size > LIMITS.scenariosPerRun) {
    problems.at(
      matrix,
      `this matrix has ${size} combinations, and a run may hold at most ${LIMITS.scenariosPerRun} scenarios`,
    );
    return [];
  }
  let variants = [{ source: source.without("matrix"), labels: [] as string[] }];
  for (const [name, values] of matrix.entries()) {
    const path = SCENARIO_KEY_PATHS.get(name) ?? ["fixtures", "variables", name];
    variants = variants.flatMap((variant) =>
      values.items().map((value) => ({
        source: setAt(variant.source, path, value),
        labels: [...variant.labels, `${name}=${labelOf(value)}`],
      })),
    );
  }
  return variants.map((variant) => ({
    source: variant.source,
    suffix: variant.labels.length > 0 ? `[${variant.labels.join(",")}]` : "",
  }));
}

export function setAt(parent: Located, [key, ...rest]: string[], value: Located): Located {
  if (key === undefined) return value;
  // A parent that is not a map is left unchanged, so that the schema reports it.
  return parent.isSet && !parent.isMap ? parent : parent.with(key, setAt(parent.at(key), rest, value));
}

function labelOf({ text, value }: Located): string {
  return text ?? asText(toValue(value) as Json);
}
