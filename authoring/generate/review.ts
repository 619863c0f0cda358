import { Scalar } from "yaml";
import type { ProjectLocation, Selection } from "../../client/types.ts";
import { Problems } from "../../core/config/problems.ts";
import type { Located } from "../../core/config/yaml/located.ts";
import { readYaml } from "../../core/config/yaml/read.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { anyText, YamlScalar } from "../../core/util/field-schemas.ts";
import { nameFrom, reserveName, tagsFor, toYaml, withoutEmpty } from "../shared/draft.ts";
import type { ProjectConfig } from "../shared/project-config.ts";
import { checkScenarios } from "../shared/scenario-files.ts";

export type ReviewedDraft = { name: string; scenario: object } | { name: string; yaml: string; problems: string[] };

/** The keys that a draft may hold. The others choose an agent or a run's cost, which the model must not decide. */
const SCENARIO_KEYS = [
  "scenario",
  "description",
  "persona",
  "fixtures",
  "script",
  "assertions",
  "ideal_outcome",
  "first_turn",
];
/** The keys that a draft's mock may hold. The others read a file or call a service; `use` can, through a shared mock. */
const MOCK_KEYS = ["returns", "error", "sequence", "cases", "when", "after"];

/** Turns a model's YAML into a valid scenario with a name of its own, or says what is wrong with it. */
export function reviewDraft(
  yaml: string,
  options: ProjectLocation & Selection,
  config: ProjectConfig,
  taken: Set<string>,
): ReviewedDraft {
  const problems = new Problems();
  const [draft, another] = readYaml("draft.yaml", yaml.replace(/^\s*```\w*\n|\n```\s*$/g, ""), problems);
  const name = nameFrom(anyText.safeParse(draft?.at("scenario").value).data ?? "");
  try {
    if (problems.count === 0 && (!draft?.isMap || another))
      problems.at(another, "a draft must be exactly one scenario");
    // This comes before validation, which would read the files that the draft names.
    if (draft) checkAllowedKeys(draft, problems);
    if (!draft || problems.count > 0) throw problems.toError();
    const scenario = {
      scenario: reserveName(name, new Set(taken)),
      ...withoutEmpty({ agent: options.agent, tags: tagsFor(config.suite()) }),
      ...(asWritten(draft.without("scenario")) as object),
    };
    checkScenarios(options, toYaml([scenario]));
    taken.add(scenario.scenario);
    return { name: scenario.scenario, scenario };
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return {
      name,
      yaml,
      problems: error.diagnostics.map(({ message, hint }) => (hint ? `${message} (${hint})` : message)),
    };
  }
}

function checkAllowedKeys(draft: Located, problems: Problems): void {
  const forbid = (key: string, where: Located) => problems.at(where, `a draft may not hold "${key}"`);
  function checkMock(mock: Located): void {
    for (const [key, value] of mock.entries()) if (!MOCK_KEYS.includes(key)) forbid(key, value);
    for (const inner of [...mock.at("sequence").items(), ...mock.at("cases").items()]) checkMock(inner);
  }
  for (const [key, value] of draft.entries()) if (!SCENARIO_KEYS.includes(key)) forbid(key, value);
  for (const step of draft.at("script").items()) if (step.at("attach").isSet) forbid("attach", step);
  for (const [, mock] of draft.at("fixtures", "tools").entries()) checkMock(mock);
  if (draft.at("assertions").value === "none") problems.at(draft, "a draft must check something");
}

/** Converts to plain data in which a number such as `19.90` keeps its spelling, since it may be meant as text. */
function asWritten(data: Located): unknown {
  if (data.isList) return data.items().map(asWritten);
  if (data.isMap) return Object.fromEntries(data.entries().map(([key, item]) => [key, asWritten(item)]));
  if (!(data.value instanceof YamlScalar)) return data.value;
  const { value, spelling } = data.value;
  return Object.assign(new Scalar(value), {
    source: spelling,
    minFractionDigits: /\.(\d+)$/.exec(spelling)?.[1]?.length,
  });
}
