// Suites whose scenarios all have the same large inline mock.
import { createHash } from "node:crypto";
import { stringify } from "yaml";
import type { ModelRequest } from "../fakes/model.ts";
import { reword } from "./reword.ts";

/** 100 KB that repeat nothing. */
export const CATALOGUE = createHash("shake128", { outputLength: 75_000 }).update("catalogue").digest("base64");
/** The caller's line that makes the agent call the mock. */
export const ASKS_FOR_CATALOGUE = "What do you have for hire?";

export function catalogueAgent({ lastUser, toolResults }: ModelRequest) {
  const calls = lastUser.includes(ASKS_FOR_CATALOGUE) && toolResults.length === 0;
  return calls ? { toolCalls: [{ name: "catalogue", arguments: {} }] } : reword("We have kayaks.");
}

export interface MockSuite {
  count: number;
  line: string;
  returns: string;
}

/** Further keys of the config, and the files in `scenarios/`. */
type Layout = (suite: MockSuite) => { config?: object; files: Record<string, string> };

/** More aliases of the mock would take one document past its limit. */
const PER_FILE = 200;

const numbers = (count: number) => Array.from({ length: count }, (_, n) => n);
const fixturesWith = (mock: object) => ({ tools: { catalogue: mock } });
const scenarioOf = (name: string, line: string) => ({
  scenario: name,
  script: [line],
  assertions: [{ transcript_contains: "kayaks" }],
});
const documents = ({ count, line }: MockSuite, more = {}) =>
  numbers(count)
    .map((n) => stringify({ ...scenarioOf(`hire_${n}`, line), ...more }))
    .join("---\n");

export const WAYS_TO_SHARE: Record<string, Layout> = {
  "the config's defaults": (suite) => ({
    config: { defaults: { fixtures: fixturesWith({ returns: suite.returns }) } },
    files: { "hire.yaml": documents(suite) },
  }),
  "a shared mock": (suite) => ({
    config: { mocks: { catalogue: { whole: { returns: suite.returns } } } },
    files: { "hire.yaml": documents(suite, { fixtures: fixturesWith({ use: "whole" }) }) },
  }),
  "a YAML anchor": ({ count, line, returns }) => {
    const items = numbers(count).map((n) => {
      const fixtures = n % PER_FILE === 0 ? `&fixtures ${JSON.stringify(fixturesWith({ returns }))}` : "*fixtures";
      return `- <<: ${JSON.stringify(scenarioOf(`hire_${n}`, line))}\n  fixtures: ${fixtures}\n`;
    });
    const fileOf = (n: number) => [`hire-${n}.yaml`, items.slice(n * PER_FILE, (n + 1) * PER_FILE).join("")];
    return { files: Object.fromEntries(numbers(Math.ceil(count / PER_FILE)).map(fileOf)) };
  },
  "a matrix": ({ count, line, returns }) => {
    const fixtures = fixturesWith({ returns });
    const scenario = { ...scenarioOf("hire", `{{n}}. ${line}`), matrix: { n: numbers(count) }, fixtures };
    return { files: { "hire.yaml": stringify(scenario) } };
  },
  "a dataset": ({ count, line, returns }) => {
    const scenario = { ...scenarioOf("hire", "{{line}}"), dataset: "hire.csv", fixtures: fixturesWith({ returns }) };
    const rows = numbers(count).map((n) => `${n}. ${line}\n`);
    return { files: { "hire.yaml": stringify(scenario), "hire.csv": `line\n${rows.join("")}` } };
  },
};

/** A project's files, for a model at `url` that plays `catalogueAgent`. */
export function sharingProject(way: string, suite: MockSuite, url: string): Record<string, string> {
  const { config, files } = (WAYS_TO_SHARE[way] as Layout)(suite);
  const tools = [{ name: "catalogue", description: "Lists what is for hire.", parameters: { type: "object" } }];
  const desk = { type: "openai", model: "agent", base_url: url, prompt: "Be brief.", tools };
  return {
    "tableread.yaml": JSON.stringify({ agents: { desk }, ...config }),
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`scenarios/${name}`, text])),
  };
}
