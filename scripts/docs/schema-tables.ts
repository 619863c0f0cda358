// Tables of a schema's keys. A region's arguments are a path, such as `agent.http.response`, and then any of:
//   +KEY   also list the keys inside KEY
//   -PATH  leave out the keys that PATH has, because another table lists them
import { code, table } from "./markdown.ts";
import { SCHEMAS, type Schema } from "./schemas.ts";

interface Key {
  name: string;
  schema: Schema;
  isRequired: boolean;
}

/** A table of keys that a user writes. */
export function keysTable(...args: string[]): string {
  const rows = selectKeys(args).map((key) => [code(key.name), typeOf(key.schema), defaultOf(key), meaningOf(key)]);
  return table(["Key", "Type", "Default", "Meaning"], rows);
}

/** A table of fields that Tableread returns. */
export function fieldsTable(...args: string[]): string {
  const rows = selectKeys(args).map((key) => [
    code(key.name),
    typeOf(key.schema) + (key.isRequired ? "" : " (optional)"),
    meaningOf(key),
  ]);
  return table(["Field", "Type", "Meaning"], rows);
}

function selectKeys([path = "", ...options]: string[]): Key[] {
  const optionsWith = (sign: string) => options.flatMap((option) => (option[0] === sign ? option.slice(1) : []));
  const leftOut = optionsWith("-").flatMap((other) => keysAt(other).map(({ name }) => name));
  const keys = keysAt(path).filter(({ name }) => !leftOut.includes(name));
  return keys.flatMap((key) => {
    const inner = optionsWith("+").includes(key.name) ? keysAt(`${path}.${key.name}`) : [];
    return [key, ...inner.map((innerKey) => ({ ...innerKey, name: `${key.name}.${innerKey.name}` }))];
  });
}

function keysAt(path: string): Key[] {
  const [{ properties, required = [] } = {}] = objectsAt(path);
  if (!properties) throw new Error(`no schema has keys at ${path}`);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, isRequired: required.includes(name) }));
}

/** Follows a path. Its last part is a key, or else picks one object of a union by a constant such as `role`. */
function objectsAt(path: string): Schema[] {
  if (SCHEMAS[path]) return objectsIn(SCHEMAS[path]);
  const dot = path.lastIndexOf(".");
  if (dot === -1) return [];
  const name = path.slice(dot + 1);
  return objectsAt(path.slice(0, dot)).flatMap((parent) => {
    const { properties = {} } = parent;
    if (properties[name]) return objectsIn(properties[name]);
    return Object.values(properties).some((key) => key.const === name) ? [parent] : [];
  });
}

/** The objects with named keys that a schema is, or holds in a list, a map or a union. */
function objectsIn(schema: Schema): Schema[] {
  if (schema.properties) return [schema];
  const inner = [...(schema.anyOf ?? schema.oneOf ?? []), schema.items, schema.additionalProperties];
  return inner.flatMap((part) => (typeof part === "object" ? objectsIn(part) : []));
}

function meaningOf({ schema }: Key): string {
  return schema.description ?? schema.anyOf?.find((option) => option.description)?.description ?? "";
}

function defaultOf({ schema, isRequired }: Key): string {
  if (schema.default === undefined) return isRequired ? "Required" : "";
  return code(typeof schema.default === "string" ? schema.default : JSON.stringify(schema.default));
}

function typeOf(schema: Schema): string {
  // A list goes last: "text or list of text" can be read in only one way.
  const types = [...new Set(alternativesOf(schema))];
  const lists = types.filter((type) => type.startsWith("list"));
  const ordered = [...types.filter((type) => !lists.includes(type)), ...lists];
  return ordered.join(", ").replace(/, (?!.*, )/, " or ");
}

function alternativesOf(schema: Schema): string[] {
  const union = schema.anyOf ?? schema.oneOf;
  if (union) return union.flatMap(alternativesOf);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => code(String(value)));

  const types = [schema.type ?? "any"].flat();
  // The config reads an unquoted number or boolean as text wherever it expects text.
  if (["string", "number", "boolean"].every((type) => types.includes(type))) return ["text"];
  return types.map((type) => {
    if (type === "string") return "text";
    if (type === "object") return "map";
    if (type === "array") return listOf(schema.items);
    const hasMaximum = schema.maximum !== undefined && schema.maximum < Number.MAX_SAFE_INTEGER;
    return hasMaximum ? `${type} up to ${schema.maximum}` : type;
  });
}

function listOf(items: Schema = {}): string {
  if (items.enum) return items.enum.length > 5 ? "list" : `list of ${alternativesOf(items).join(" / ")}`;
  return typeOf(items) === "text" ? "list of text" : "list";
}
