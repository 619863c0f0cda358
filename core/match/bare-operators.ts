// Recognizes operators that were written without their `$`, such as { gt: 100 }, which a pattern reads as data.
import { isObject, type Json, own } from "../util/json.ts";
import { operators } from "./operators.ts";

/** What other tools call the operators, in lower case and without underscores. */
const OTHER_NAMES: Record<string, string[]> = {
  $equals: ["eq", "=="],
  $not: ["ne", "neq", "notequals", "!="],
  $contains: ["includes"],
  $matches: ["regex", "pattern"],
  $one_of: ["in", "anyof"],
  $gt: ["greaterthan", "morethan", ">"],
  $gte: ["ge", "min", "minimum", "atleast", ">="],
  $lt: ["lessthan", "<"],
  $lte: ["le", "max", "maximum", "atmost", "<="],
};
/** The names that are also usual keys of data. */
const USUAL_KEY = /^(length|exists|schema|in|includes|regex|pattern|min(imum)?|max(imum)?)$/;

const plain = (key: string) => key.toLowerCase().replace(/[$_\s-]/g, "");
const BY_WORD = new Map(
  Object.keys(operators).flatMap((name) => [plain(name), ...(OTHER_NAMES[name] ?? [])].map((word) => [word, name])),
);

export interface BareOperators {
  /** The first key that lacks its `$`. */
  key: string;
  /** The map as it would be written with operators. */
  meant: string;
  /** Whether data often has these keys too, as with `length` or `max`. */
  isUsualData: boolean;
}

/** Returns the operator that a word or a sign such as `>=` stands for. */
export function operatorNamed(word: string): string | undefined {
  return BY_WORD.get(plain(word));
}

/**
 * Recognizes a map in which every key names an operator and holds a valid operand, and some key lacks its `$`.
 * A key that holds `{ $equals: … }` is data, which is how a user says so.
 */
export function bareOperators(pattern: Json): BareOperators | undefined {
  if (!isObject(pattern)) return undefined;
  const entries = Object.entries(pattern).map(([key, operand]) => ({ key, operand, name: operatorNamed(key) ?? "" }));
  const bare = entries.filter(({ key }) => !key.startsWith("$"));
  const readsAsOperator = bare.every(
    ({ name, operand }) =>
      own(operators, name)?.validate(operand, () => []).length === 0 && !(isObject(operand) && "$equals" in operand),
  );
  if (!bare[0] || !readsAsOperator) return undefined;
  return {
    key: bare[0].key,
    meant: `{ ${entries.map(({ key, name, operand }) => `${name || key}: ${JSON.stringify(operand)}`).join(", ")} }`,
    isUsualData: bare.every(({ key }) => USUAL_KEY.test(plain(key))),
  };
}
