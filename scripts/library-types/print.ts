// Prints zod schemas as TypeScript, by way of JSON Schema, with each description as a doc comment.
import * as z from "zod";
import { mapSubschemas, type Schema } from "../../core/config/schema/json-schema.ts";

/** YAML reads `40` or `true` as text where text is wanted. In TypeScript, text is simply written in quotes. */
const ANY_SCALAR = "string,number,boolean";
const LINE_WIDTH = 110;

const bodyOf = ({ description: _, default: __, ...body }: Schema) => JSON.stringify(body);
const choicesOf = (schema: Schema) => (schema.anyOf ?? schema.oneOf) as Schema[] | undefined;

/**
 * Declares a type for each schema. A part that equals one of them is printed as its name. Any other object that is used
 * twice is named by `nameFor`, from the key that first uses it.
 */
export function printTypes(
  schemas: Record<string, z.ZodType>,
  io: "input" | "output",
  nameFor: (key: string) => string,
): [string, string][] {
  const root = z.toJSONSchema(z.object(schemas), { io }) as Schema;
  const resolve = ({ $ref, ...schema }: Schema): Schema =>
    $ref ? { ...resolve(root.$defs?.[String($ref).replace("#/$defs/", "")] ?? {}), ...schema } : schema;
  const declared = new Map(Object.entries(root.properties ?? {}).map(([name, schema]) => [name, resolve(schema)]));
  const names = new Map([...declared].map(([name, schema]) => [bodyOf(schema), name]));

  const uses = new Map<string, number>();
  function count(written: Schema): Schema {
    const schema = resolve(written);
    uses.set(bodyOf(schema), (uses.get(bodyOf(schema)) ?? 0) + 1);
    const isPrintedAgain = !schema.properties && !names.has(bodyOf(schema)) && !written.$ref;
    return uses.get(bodyOf(schema)) === 1 || isPrintedAgain ? mapSubschemas(schema, count) : schema;
  }
  for (const schema of declared.values()) count(schema);

  function typeOf(written: Schema, key: string): string {
    const schema = resolve(written);
    const body = bodyOf(schema);
    if (!names.has(body) && (written.$ref || (schema.properties && uses.get(body) !== 1))) {
      const name = nameFor(key);
      names.set(body, name);
      declared.set(name, { ...schema, description: undefined });
    }
    return names.get(body) ?? spelledOut(schema, key);
  }

  function spelledOut(schema: Schema, key: string): string {
    if (choicesOf(schema)) return [...new Set(alternatives(schema, key))].join(" | ");
    if ("const" in schema) return JSON.stringify(schema.const);
    if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
    if (schema.allOf) throw new Error(`The type of "${key}" cannot be printed: ${bodyOf(schema)}`);
    if (schema.type === undefined) return io === "input" ? "unknown" : "Json";
    if (schema.type === "object") return objectType(schema, key);
    if (schema.prefixItems) return `[${(schema.prefixItems as Schema[]).map((item) => typeOf(item, key))}]`;
    if (schema.type === "array")
      return `${io === "input" ? "readonly " : ""}(${typeOf(schema.items as Schema, key)})[]`;
    if (String(schema.type) === ANY_SCALAR) return "string";
    return [schema.type].flat().join(" | ").replace("integer", "number");
  }

  function alternatives(union: Schema, key: string): string[] {
    const isInline = (choice: Schema) => choicesOf(choice) && !names.has(bodyOf(choice));
    return (choicesOf(union) ?? []).flatMap((one) => (isInline(one) ? alternatives(one, key) : typeOf(one, key)));
  }

  function objectType({ properties, required = [], additionalProperties: rest }: Schema, key: string): string {
    if (!properties) return `Record<string, ${typeOf(typeof rest === "object" ? rest : {}, key)}>`;
    const lines = Object.entries(properties).map(([name, property]) => {
      const mark = (required as string[]).includes(name) ? "" : "?";
      return `${docOf(resolve(property))}${JSON.stringify(name)}${mark}: ${typeOf(property, name)};`;
    });
    return `{\n${[...lines, ...(rest ? ["[key: string]: unknown;"] : [])].join("\n")}\n}`;
  }

  /** The declared object with the most keys, all of which this one has too. */
  function baseOf({ properties = {} }: Schema): [string, string[]] | undefined {
    const isShared = ([key, property]: [string, Schema]) =>
      JSON.stringify(property) === JSON.stringify(properties[key]);
    const keysOf = (schema: Schema) => Object.keys(schema.properties ?? {});
    return Object.keys(schemas)
      .map((name) => [name, declared.get(name) ?? {}] as const)
      .filter(([, base]) => !base.required && Object.entries(base.properties ?? {}).every(isShared))
      .map(([name, base]): [string, string[]] => [name, keysOf(base)])
      .filter(([, keys]) => keys.length > 0 && keys.length < Object.keys(properties).length)
      .sort((a, b) => b[1].length - a[1].length)[0];
  }

  function declaration(name: string, schema: Schema): string {
    if (!schema.properties) return `type ${name} = ${spelledOut(schema, name)};`;
    const [base, inherited = []] = baseOf(schema) ?? [];
    const properties = Object.fromEntries(
      Object.entries(schema.properties).filter(([key]) => !inherited.includes(key)),
    );
    return `interface ${name}${base ? ` extends ${base}` : ""} ${objectType({ ...schema, properties }, name)}`;
  }

  // Printing one may declare more, which the map's iterator also visits.
  const printed: [string, string][] = [];
  for (const [name, schema] of declared) printed.push([name, docOf(schema) + declaration(name, schema)]);
  return printed;
}

function docOf({ description = "", default: fallback }: Schema): string {
  const sentences = [description, fallback !== undefined && `The default is \`${JSON.stringify(fallback)}\`.`];
  const text = sentences.filter(Boolean).join(" ").replaceAll("*/", "*\\/");
  const lines = text.match(new RegExp(`\\S.{0,${LINE_WIDTH}}(?=\\s|$)|\\S+`, "g")) ?? [];
  if (lines.length <= 1) return text && `/** ${text} */\n`;
  return `/**\n${lines.map((line) => ` * ${line}\n`).join("")} */\n`;
}
