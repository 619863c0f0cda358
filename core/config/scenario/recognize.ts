import type { Span } from "../../types/diagnostic.ts";
import { asList, isObject, tryParseJson } from "../../util/json.ts";
import { Problems } from "../problems.ts";
import { MAX_SOURCE_LINE } from "../yaml/located.ts";
import { readYaml } from "../yaml/read.ts";

/** Other tools have files with a `scenario` key too, so one of these must stand beside it. */
const TELLING_KEYS = ["script", "persona", "assertions", "ideal_outcome"];
const NAME_KEY = /["']?\bscenario["']?\s*:/;
const TELLING_KEY = new RegExp(`\\b(${TELLING_KEYS.join("|")})["']?\\s*:`);
/** Parsing YAML is slow, and the start of a file is enough to tell. */
const PARSED_CHARACTERS = 20_000;

/** Returns where the first scenario of a file is named, if the file looks like a scenario file. It need not be valid. */
export function findScenarioIn(file: string, content: string): Span | undefined {
  if (!NAME_KEY.test(content) || !TELLING_KEY.test(content)) return undefined;
  const text = content.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (!holdsScenario(file, text)) return undefined;
  const lines = text.split("\n");
  const index = lines.findIndex((line) => NAME_KEY.test(line) && !/^\s*#/.test(line));
  const source = lines[index]?.slice(0, MAX_SOURCE_LINE) ?? "";
  return { file, line: Math.max(index, 0) + 1, column: Math.max(source.search(NAME_KEY), 0) + 1, source };
}

function holdsScenario(file: string, text: string): boolean {
  const json = tryParseJson(text);
  if (json !== undefined) return asList(json).some(isScenario);
  const problems = new Problems();
  const documents = readYaml(file, text.slice(0, PARSED_CHARACTERS), problems);
  if (documents.some(({ value }) => asList(value).some(isScenario))) return true;
  // YAML that cannot be parsed counts if it starts as a scenario does.
  return problems.count > 0 && /^(- )?scenario: /.test(text.replace(/^( *#.*|---)?\n/gm, ""));
}

function isScenario(value: unknown): boolean {
  if (!isObject(value) || !["string", "number"].includes(typeof value.scenario)) return false;
  return TELLING_KEYS.some((key) => key in value);
}
