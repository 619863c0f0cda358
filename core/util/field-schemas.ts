// The zod building blocks of the config and scenario schemas. They accept scalars the way people write them in YAML.
import * as z from "zod";
import { isObject, type Json } from "./json.ts";

/**
 * A YAML number or boolean that prints differently from how it was written, such as `1.50`. It keeps both forms: a text
 * field reads the spelling, and a number field reads the value.
 */
export class YamlScalar {
  readonly value: number | boolean;
  readonly spelling: string;

  /** It came from a quoted `"${VARIABLE}"`, so it is text unless the field takes only a number or a boolean. */
  readonly quoted: boolean;

  constructor(value: number | boolean, spelling: string, quoted = false) {
    this.quoted = quoted;
    this.value = value;
    this.spelling = spelling;
  }
}

function toText(input: unknown): unknown {
  if (input instanceof YamlScalar) return input.spelling;
  return typeof input === "number" || typeof input === "boolean" ? String(input) : input;
}

/** Converts parsed YAML to plain JSON, by replacing each `YamlScalar` in it. */
export function toValue(input: unknown): unknown {
  if (input instanceof YamlScalar) return input.quoted ? input.spelling : input.value;
  if (Array.isArray(input)) return input.map(toValue);
  return isObject(input) ? Object.fromEntries(Object.entries(input).map(([key, item]) => [key, toValue(item)])) : input;
}

/** Wraps a string schema so that it also accepts a number or a boolean, as it was written. */
export const textLike = <T extends z.ZodType>(schema: T) => z.preprocess(toText, schema);
/** Wraps a schema so that it sees plain values in place of `YamlScalar`s. */
export const valueLike = <T extends z.ZodType>(schema: T) =>
  z.preprocess((input) => (input instanceof YamlScalar ? input.value : toValue(input)), schema);

/** Any scalar, as text. `text` is the same, but rejects blank text. */
export const anyText = textLike(z.string().meta({ type: ["string", "number", "boolean"] }));
export const text = textLike(
  z
    .string()
    .regex(/\S/, "must not be empty")
    .meta({ type: ["string", "number", "boolean"] }),
);
export const flag = valueLike(z.boolean());
export const positive = valueLike(z.number().positive());
export const fraction = valueLike(z.number().min(0).max(1));
export const integer = (min: number, max = Number.MAX_SAFE_INTEGER) => valueLike(z.int().min(min).max(max));
export const json = z.preprocess(toValue, z.unknown()) as z.ZodType<Json>;
export const map = <T extends z.ZodType>(value: T) => z.record(z.string(), value);
export const oneOrMore = <T extends z.ZodType>(item: T) => z.union([z.array(item).min(1), item]);

export const httpUrl = z.string().refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), {
  error: "must be a URL that starts with http:// or https://",
});

export const headers = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a valid header name"),
  textLike(
    z
      .string()
      .trim()
      .regex(/^[\t\x20-\x7e\xa0-\xff]*$/, "holds a line break or another character that a header cannot carry")
      .meta({ type: ["string", "number", "boolean"] }),
  ),
);
