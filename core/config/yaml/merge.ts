import { Located } from "./located.ts";

const APPENDED = new Set(["assertions", "tags", "defaults.assertions", "defaults.tags"]);
const REPLACED_WHOLE = /^(defaults\.)?fixtures\.tools\./;
/** Two ways to say one thing: an override that uses either displaces both. */
const RIVALS = new Map([
  ["prompt", "prompt_file"],
  ["prompt_file", "prompt"],
  ["tools", "tools_file"],
  ["tools_file", "tools"],
]);
/** Below this depth lies the user's own data, where a null that removes nothing is a value. */
const DEEPEST_KEY = 3;

/** Lays a scenario over its defaults, or a version over its agent. */
export function merge(base: Located | undefined, over: Located, path: string[] = []): Located {
  const name = path.join(".");
  if (base?.isSet && APPENDED.has(name) && [base, over].every((side) => side.isList || name.endsWith("tags")))
    return Located.list([...itemsOf(base), ...itemsOf(over)], over.position);
  if (!over.isMap || REPLACED_WHOLE.test(name)) return over;
  const entries = new Map(base?.entries());
  // A key is left blank when all under it is commented out, which does not ask to lose what is inherited.
  const given = over
    .entries()
    .filter(([key, { position }]) => !position.blank || (!entries.has(key) && path.length > 0));
  for (const [key] of path.length === 0 ? given : []) entries.delete(RIVALS.get(key) ?? "");
  for (const [key, value] of given) {
    if (value.value === null && (entries.has(key) || path.length < DEEPEST_KEY)) entries.delete(key);
    else entries.set(key, merge(entries.get(key), value, [...path, key]));
  }
  return Located.map(entries, over.position);
}

/** A single tag may be written without its list. */
function itemsOf(data: Located): Located[] {
  return data.isList ? data.items() : [data];
}

export function mergeAll(first: Located, ...layers: Located[]): Located {
  return layers.filter((layer) => layer.isMap).reduce((base, layer) => merge(base, layer), first);
}
