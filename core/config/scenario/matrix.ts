import { anyText, toValue } from "../../util/field-schemas.ts";
import { asText, type Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { scenarioKeys } from "../schema/scenario.ts";
import type { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import type { Problems } from "../yaml/problems.ts";

const PLACES = new Map([
  ["caller_id", ["persona", "caller_id"]],
  ["style", ["persona", "style"]],
  ["channel", ["channel"]],
]);

export interface Cell {
  source: Located;
  /** What tells this cell's name from the others', such as `[style=terse]`. */
  suffix: string;
}

/** A scenario for every combination of its matrix, or the scenario itself. */
export function cellsOf(source: Located, problems: Problems): Cell[] {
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
  let cells = [{ source: source.without("matrix"), labels: [] as string[] }];
  for (const [name, values] of matrix.entries()) {
    const place = PLACES.get(name) ?? ["fixtures", "variables", name];
    cells = cells.flatMap((cell) =>
      values.items().map((value) => ({
        source: put(cell.source, place, value),
        labels: [...cell.labels, `${name}=${labelOf(value)}`],
      })),
    );
  }
  return cells.map((cell) => ({
    source: cell.source,
    suffix: cell.labels.length > 0 ? `[${cell.labels.join(",")}]` : "",
  }));
}

function put(parent: Located, [key, ...rest]: string[], value: Located): Located {
  if (key === undefined) return value;
  // What is not a map stays as it is, for the schema to report.
  return parent.isSet && !parent.isMap ? parent : parent.with(key, put(parent.at(key), rest, value));
}

function labelOf({ value }: Located): string {
  return anyText.safeParse(value).data ?? asText(toValue(value) as Json);
}
