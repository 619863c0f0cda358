import { isOperation } from "../../match/index.ts";
import { faultsIn } from "../../match/pattern.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";
import { checkVariables, variablesSchema } from "./variables.ts";

export const variableMatches = defineAssertion({
  name: "variable_matches",
  description: "The variables that the agent collected match these RE2 expressions or operators.",
  schema: variablesSchema((wanted) =>
    // The file may have no `$matches` key to point at.
    faultsIn(withExpressions(wanted)).map(({ path, message }) => ({
      path: path.at(-1) === "$matches" ? path.slice(0, -1) : path,
      message,
    })),
  ),
  check: (wanted, observed) => checkVariables(withExpressions(wanted), observed),
});

function withExpressions(wanted: JsonObject): JsonObject {
  if (isOperation(wanted)) return wanted;
  return Object.fromEntries(Object.entries(wanted).map(([name, item]) => [name, asExpression(item)]));
}

/** Outside an operator, text is a regular expression. */
function asExpression(item: Json): Json {
  if (typeof item === "string") return { $matches: item };
  if (Array.isArray(item)) return item.map(asExpression);
  return isObject(item) ? withExpressions(item) : item;
}
