import * as z from "zod";
import { json, map } from "../../util/field-schemas.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

const alternativesOf = (entry: z.ZodType) => z.array(entry).min(1);

/** It has no `check` of its own: `core/grade/alternatives.ts` decides it from the assertions that it holds. */
export const anyOf = defineAssertion({
  name: "any_of",
  description: "At least one of these alternatives holds. Each is written like an item of `assertions`.",
  schema: alternativesOf(map(json)),
  nestedSchema: alternativesOf,
  resembles: (value, isEntry) => asList(value).some(isEntry),
});
