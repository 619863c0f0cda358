/** The parts of JSON Schema that are read while the editor's schemas are generated. */
export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  pattern?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
  $defs?: Record<string, Schema>;
  [keyword: string]: unknown;
}

const NESTING = ["additionalProperties", "propertyNames", "items", "anyOf", "oneOf", "allOf", "then", "else"];
/** A schema with fewer characters is easier to read in place than behind a reference. */
const MIN_SHARED_LENGTH = 120;

/** Replaces each schema directly inside this one. `key` is its property's name, or else the keyword that holds it. */
export function mapSubschemas(schema: Schema, change: (inner: Schema, key: string) => Schema): Schema {
  const changed = Object.entries(schema).map(([keyword, value]) => {
    if (typeof value !== "object" || value === null) return [keyword, value];
    if (keyword === "properties" || keyword === "$defs")
      return [keyword, Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(inner, key)]))];
    if (!NESTING.includes(keyword)) return [keyword, value];
    const one = (inner: Schema) => change(inner, keyword);
    return [keyword, Array.isArray(value) ? value.map(one) : one(value as Schema)];
  });
  return Object.fromEntries(changed);
}

const bodyOf = ({ description: _, ...body }: Schema) => JSON.stringify(body);

/** Moves repeated parts to `$defs`, each named after the first key that uses it. */
export function compact(root: Schema): Schema {
  const uses = new Map<string, number>();
  function count(schema: Schema): Schema {
    const before = uses.get(bodyOf(schema)) ?? 0;
    uses.set(bodyOf(schema), before + 1);
    return before === 0 ? mapSubschemas(schema, count) : schema;
  }
  count(root);

  const names = new Map<string, string>();
  const $defs: Record<string, Schema> = {};
  function share(schema: Schema, owner: string): Schema {
    const inside = (outer: Schema) =>
      mapSubschemas(outer, (inner, key) => share(inner, NESTING.includes(key) ? owner : key));
    const text = bodyOf(schema);
    if (uses.get(text) === 1 || text.length < MIN_SHARED_LENGTH) return inside(schema);
    const { description, ...body } = schema;
    if (!names.has(text)) {
      const name = unusedName(owner, [...names.values(), ...Object.keys(root.$defs ?? {})]);
      names.set(text, name);
      $defs[name] = inside(body);
    }
    const reference = { $ref: `#/$defs/${names.get(text)}` };
    // Draft 7 ignores keywords next to a `$ref`.
    return description ? { description, allOf: [reference] } : reference;
  }
  const { $defs: given, ...shared } = share(root, "entry");
  return { ...shared, $defs: { ...given, ...$defs } };
}

/** The wanted name or, if that is taken, the first free one of `name-2`, `name-3` and so on. */
export function unusedName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}-${number}`;
  return name;
}
