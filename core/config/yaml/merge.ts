import { Located } from "./located.ts";

const APPENDED = new Set(["assertions", "tags", "defaults.assertions", "defaults.tags"]);
const REPLACED_WHOLE = /^(defaults\.)?fixtures\.tools\./;
/** A scenario's hook is replaced whole too. An agent's is merged, so that a version can change just its `url`. */
const HOOK = /^(defaults\.)?(setup|teardown)$/;
/** Pairs of keys that set the same thing. An override with either one replaces both. */
const ALTERNATIVE_KEYS = new Map([
  ["prompt", "prompt_file"],
  ["prompt_file", "prompt"],
  ["tools", "tools_file"],
  ["tools_file", "tools"],
]);
/** Deeper keys are the user's own data. There, a null that overrides nothing is kept as a value. */
const SETTINGS_DEPTH = 3;

/**
 * Merges `override` into `base`, such as a scenario into its defaults or a version into its agent. Maps are merged key
 * by key, assertions and tags are appended, null removes an inherited key, and anything else is replaced.
 */
export function merge(base: Located | undefined, override: Located, path: string[] = []): Located {
  const name = path.join(".");
  if (base?.isSet && APPENDED.has(name) && [base, override].every((side) => side.isList || name.endsWith("tags")))
    return Located.list([...itemsOf(base), ...itemsOf(override)], override.position);
  if (!override.isMap || REPLACED_WHOLE.test(name)) return override;
  const entries = new Map(base?.entries());
  // A key is blank when everything under it is commented out. Unlike null, that keeps the inherited value.
  const given = override
    .entries()
    .filter(([key, { position }]) => !position.blank || (!entries.has(key) && path.length > 0));
  for (const [key] of path.length === 0 ? given : []) entries.delete(ALTERNATIVE_KEYS.get(key) ?? "");
  for (const [key, value] of given) {
    if (value.value === null && (entries.has(key) || path.length < SETTINGS_DEPTH)) entries.delete(key);
    else if (HOOK.test([...path, key].join(".")) && !base?.at("type").isSet) entries.set(key, value);
    else entries.set(key, merge(entries.get(key), value, [...path, key]));
  }
  return Located.map(entries, override.position);
}

/** A single tag may be written without its list. */
function itemsOf(data: Located): Located[] {
  return data.isList ? data.items() : [data];
}

/** Merges layers in order, so that the last one wins. A layer that is not a map is skipped. */
export function mergeAll(first: Located, ...layers: Located[]): Located {
  return layers.filter((layer) => layer.isMap).reduce((base, layer) => merge(base, layer), first);
}
