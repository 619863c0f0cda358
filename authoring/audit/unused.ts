import { existsSync } from "node:fs";
import { dataDirectory } from "../../client/project/locate.ts";
import type { PreparedSuite } from "../../client/project/prepare.ts";
import { type HistoryOptions, listRuns, loadRun } from "../../client/runs/history.ts";
import { declareAgent } from "../../core/config/agents/declare.ts";
import type { Compilation } from "../../core/config/compilation.ts";
import { holdsReference } from "../../core/config/secrets/variables.ts";
import { chooseSuite, scenarioFilesOf } from "../../core/config/selection.ts";
import type { Located } from "../../core/config/yaml/located.ts";
import { toolsNamedBy } from "../../core/grade/assertions/index.ts";
import { allAssertions } from "../../core/play/plan.ts";
import { EVERY_TOOL, type Mock } from "../../core/tools/mock.ts";
import { AUTO, weightSchema } from "../../core/tools/schema.ts";
import type { RunResult } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import { scenariosIn } from "../shared/project-config.ts";

export interface MockLocation {
  tool: string;
  /** The name of a shared mock. */
  name?: string;
  file: string;
  line: number;
}

const locationOf = (tool: string, { span }: Located, name?: string): MockLocation => ({
  tool,
  name,
  file: span.file,
  line: span.line,
});

/** The tools that no assertion names. An agent that declares no tools is taken to have those that are mocked for it. */
export function unassertedTools(prepared: PreparedSuite, compilation: Compilation): { agent: string; tool: string }[] {
  const { agentSources, scenarios } = prepared.compiled;
  return [...agentSources].flatMap(([agent, source]) => {
    const played = scenarios.filter((scenario) => scenario.agent === agent && scenario.skip === undefined);
    const declared = declareAgent(agent, source, compilation).tools?.map(({ name }) => name);
    const asserted = played.flatMap(allAssertions).flatMap(toolsNamedBy);
    const known = new Set(declared ?? played.flatMap(({ mocks }) => Object.keys(mocks)));
    for (const { name } of [...asserted, { name: EVERY_TOOL }]) known.delete(name);
    return [...known].map((tool) => ({ agent, tool }));
  });
}

/** The shared mocks that nothing uses. It reads every suite's files as written, so a skipped or overridden use counts. */
export function unreferencedMocks(prepared: PreparedSuite, compilation: Compilation): MockLocation[] {
  const { config, files } = compilation;
  const suites = config.at("suites").entries();
  const paths = [undefined, ...suites.map(([name]) => name)].flatMap((name) => {
    const suite = chooseSuite(name, compilation);
    return suite ? scenarioFilesOf(suite, compilation) : [];
  });
  const documents = [...new Set([...paths, ...(prepared.request.paths ?? [])])].flatMap((path) =>
    scenariosIn(files.documents(path)),
  );
  const uses = [config, ...documents]
    .flatMap(mocksWrittenIn)
    .flatMap(([tool, mock]) => namesUsedBy(mock).map((name) => ({ tool, name })));
  return config
    .at("mocks")
    .entries()
    .flatMap(([tool, named]) => {
      const names = uses.filter((use) => use.tool === tool || use.tool === EVERY_TOOL).map(({ name }) => name);
      if (names.some(holdsReference)) return [];
      const isUsedByAuto = (mock: Located) =>
        names.includes(AUTO) && weightSchema.safeParse(mock.at("weight").value).data !== 0;
      const unused = named.entries().filter(([name, mock]) => !names.includes(name) && !isUsedByAuto(mock));
      return unused.map(([name, mock]) => locationOf(tool, mock, name));
    });
}

/** Every tool's mock in a scenario, or in a config's defaults and suites. */
function mocksWrittenIn(data: Located): [tool: string, mock: Located][] {
  return data.entries().flatMap(([key, inner]) => (key === "tools" ? inner.entries() : mocksWrittenIn(inner)));
}

function namesUsedBy(mock: Located): string[] {
  if (!mock.isMap) return [];
  const inner = [...mock.at("sequence").items(), ...mock.at("cases").items(), mock.at("lookup", "otherwise")];
  return [...(mock.at("use").isSet ? [String(mock.at("use").value)] : []), ...inner.flatMap(namesUsedBy)];
}

/** The suite's latest completed run, if it has one. */
export async function latestRun({ project, compiled }: PreparedSuite, options: HistoryOptions) {
  // Opening the history would create its folder.
  if (!options.apiUrl && !existsSync(dataDirectory(project))) return undefined;
  const run = (await listRuns(options, { suite: compiled.suite })).find(({ status }) => status === "completed");
  return run && loadRun(options, run.run_id);
}

/** The mocks that no trial of the run called. One that several scenarios inherit is listed only if none called it. */
export function uncalledMocks(prepared: PreparedSuite, compilation: Compilation, run: RunResult): MockLocation[] {
  const { config, files } = compilation;
  const { scenarios, suite } = prepared.compiled;
  const documents = new Map(
    [...new Set(scenarios.map(({ at }) => at.file))].map((file) => [file, scenariosIn(files.documents(file))]),
  );
  const inherited = [
    ...config.at("suites", suite, "tools").entries(),
    ...mocksWrittenIn(config.without("suites")),
    ...mocksWrittenIn(config.at("suites", suite)),
  ];
  const results = new Map(run.scenarios.map((result) => [result.name, result]));
  const locations = new Map<string, MockLocation>();
  const called = new Set<string>();
  const record = (location: MockLocation, wasCalled: boolean) => {
    locations.set(JSON.stringify(location), location);
    if (wasCalled) called.add(JSON.stringify(location));
  };
  for (const { name, at, mocks } of scenarios) {
    const trials = results.get(name)?.trials ?? [];
    const calls = trials.flatMap(({ transcript }) => entriesOf(transcript, "tool"));
    // A conversation that broke off says nothing of the calls that it would have made.
    if (calls.length === 0 && trials.every(({ status }) => status === "errored")) continue;
    const document = documents.get(at.file)?.findLast(({ span }) => span.line <= at.line);
    for (const [tool, mock] of Object.entries(mocks)) {
      if (tool === EVERY_TOOL) continue;
      const toolCalls = calls.filter((call) => call.name === tool);
      const own = document?.at("fixtures", "tools", tool);
      const written = own?.isSet ? own : inherited.find(([other]) => other === tool)?.[1];
      if (written) record(locationOf(tool, written), toolCalls.length > 0);
      for (const shared of sharedMocksIn(mock)) {
        record(
          locationOf(tool, config.at("mocks", tool, shared), shared),
          toolCalls.some((call) => call.mock === shared),
        );
      }
    }
  }
  return [...locations].flatMap(([key, location]) => (called.has(key) ? [] : [location]));
}

function sharedMocksIn({ shared, sequence = [], cases = [], auto = [], lookup }: Mock): string[] {
  if (shared !== undefined) return [shared];
  return [...sequence, ...cases, ...auto, ...(lookup?.otherwise ? [lookup.otherwise] : [])].flatMap(sharedMocksIn);
}
