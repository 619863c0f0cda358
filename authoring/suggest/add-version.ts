import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isPair, isScalar, parseDocument, type YAMLMap } from "yaml";
import { ClientError } from "../../client/types.ts";
import { isObject, type Json, type JsonObject, own } from "../../core/util/json.ts";

export interface NewVersion {
  agent: string;
  name: string;
  promptFile: string;
  /** Whether the prompt is the one for calls. */
  voice?: boolean;
  /** The version whose other settings it takes over. */
  basedOn?: string;
}

const parse = (text: string) => parseDocument(text, { merge: true });
const dataOf = (text: string): Json => JSON.parse(JSON.stringify(parse(text).toJS()));
const mapAt = (data: Json | undefined, ...path: string[]): JsonObject => {
  const found = path.reduce((part, key) => (isObject(part) ? own(part, key) : undefined), data);
  return isObject(found) ? found : {};
};

/** Inserts one version into the config's text, and checks that nothing else changed. Printing the parsed document again would reflow the rest. */
export function withVersion(text: string, { agent, name, promptFile, voice, basedOn }: NewVersion): string {
  const before = dataOf(text);
  const base = basedOn === undefined ? {} : mapAt(before, "agents", agent, "versions", basedOn);
  const prompt = { prompt_file: promptFile };
  const settings = { ...base, ...(voice ? { voice: { ...mapAt(base, "voice"), ...prompt } } : prompt) };
  const node = parse(text).getIn(["agents", agent], true);
  const edited = isMap(node) ? insertVersion(text, node, name, settings) : undefined;
  const after = edited !== undefined && parse(edited).errors.length === 0 ? dataOf(edited) : undefined;
  const isAdded = isDeepStrictEqual(mapAt(after, "agents", agent, "versions", name), settings);
  if (edited && after && isAdded && isDeepStrictEqual(withoutVersion(after, name), withoutVersion(before, name)))
    return edited;
  throw new ClientError(
    `A version cannot be added to the agent "${agent}" without changing something else in the config. Write out its "versions" as a map of its own, with no alias, and try again.`,
  );
}

/** Removes the version from every agent: one that merges this agent's keys gains it too, which is harmless. */
function withoutVersion(config: Json, version: string): Json {
  for (const name of Object.keys(mapAt(config, "agents"))) {
    const agent = mapAt(config, "agents", name);
    const { [version]: _, ...others } = mapAt(agent, "versions");
    agent.versions = others;
  }
  return config;
}

/** Returns undefined if `versions` is written in a way that cannot be added to, such as an alias. */
function insertVersion(text: string, agent: YAMLMap, name: string, settings: JsonObject): string | undefined {
  const versions: unknown = agent.get("versions", true);
  const owner = isMap(versions) ? versions : agent;
  const isEmptyKey = isScalar(versions) && versions.source === "";
  if (versions !== undefined && owner === agent && (!isEmptyKey || agent.flow)) return undefined;
  const splice = (at: number, addition: string) => text.slice(0, at) + addition + text.slice(at);

  if (owner.flow) {
    const entry = `${JSON.stringify(name)}: ${JSON.stringify(settings)}`;
    const addition = owner === agent ? `"versions": { ${entry} }` : entry;
    const last = owner.items.at(-1);
    return last ? splice(endOf(last), `, ${addition}`) : splice(startOf(owner) + 1, ` ${addition} `);
  }
  const keys = Object.entries(settings).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const entry = `${name}: { ${keys.join(", ")} }`;
  const lines = owner !== agent ? [entry] : [...(isEmptyKey ? [] : ["versions:"]), `  ${entry}`];
  const first = startOf(owner.items[0]?.key);
  const indent = text.slice(text.lastIndexOf("\n", first) + 1, first).match(/^ */)?.[0];
  const lineBreak = text.includes("\r\n") ? "\r\n" : "\n";
  // A block scalar's range includes its line break, and any other value may have a comment after it.
  const from = endOf(isEmptyKey ? versions : owner) - 1;
  const lineEnd = text.indexOf("\n", from);
  const at = lineEnd < 0 ? text.length : lineEnd - Number(text[lineEnd - 1] === "\r");
  return splice(at, lines.map((line) => `${lineBreak}${indent}${line}`).join(""));
}

const startOf = (node: unknown) => (isNode(node) ? (node.range?.[0] ?? 0) : 0);

/** Where the last thing written in a node ends, before the comments that follow it. */
function endOf(node: unknown): number {
  if (isPair(node)) return endOf(node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1));
  return isNode(node) ? (node.range?.[1] ?? 0) : 0;
}
