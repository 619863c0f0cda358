import type { Scenario } from "../../core/play/plan.ts";
import { toValue } from "../../core/util/field-schemas.ts";
import { mapStrings } from "../../core/util/json.ts";
import type { ProjectConfig } from "../project-config.ts";

const GATE_KEYS = ["critical", "trials", "min_pass_rate"];

/** How strictly the scenario itself asks to be judged. What it inherits, a replay inherits too. */
export function gateKeysOf({ at }: Scenario, { compilation }: ProjectConfig) {
  const written = compilation.files
    .documents(at.file)
    .flatMap((document) => (document.isList ? document.items() : [document]))
    .find((document) => {
      const { line, column } = document.at("scenario").span;
      return line === at.line && column === at.column;
    });
  const keys = written?.entries().filter(([key]) => GATE_KEYS.includes(key)) ?? [];
  return Object.fromEntries(keys.map(([key, { value }]) => [key, toValue(value)]));
}

/** Keeps secrets out of a replay without changing what it says and checks, wherever that can be done. */
export function secretsOf(original: Scenario | undefined, config: ProjectConfig) {
  // What the scenario's own file spells out is in the repository already.
  const published = original && config.compilation.files.text(original.at.file);
  const redact = <T>(data: T) => config.redact(data, published);
  const isSecret = (data: unknown) => redact(data) !== data;
  const variables = Object.entries(original?.variables ?? {});
  // A variable that holds a secret came from the config's defaults, and still will.
  const inherited = variables.filter(([, value]) => typeof value === "string" && isSecret(value));
  const withPlaceholders = (text: string) =>
    inherited.reduce((filled, [name, value]) => filled.replaceAll(String(value), () => `{{${name}}}`), text);
  return {
    isSecret,
    variables: Object.fromEntries(variables.filter(([, value]) => !isSecret(value))),
    hide: <T>(data: T): T => redact(mapStrings(data, withPlaceholders)),
  };
}
