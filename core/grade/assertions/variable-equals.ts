import { faultsIn } from "../../match/pattern.ts";
import { defineAssertion } from "./assertion-type.ts";
import { checkVariables, variablesSchema } from "./variables.ts";

export const variableEquals = defineAssertion({
  name: "variable_equals",
  description: "The variables that the agent collected have these values.",
  schema: variablesSchema(faultsIn),
  check: checkVariables,
});
