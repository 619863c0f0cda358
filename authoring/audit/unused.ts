import { existsSync } from "node:fs";
import { type HistoryOptions, listRuns, loadRun } from "../../client/history.ts";
import { dataDirectory } from "../../client/locate.ts";
import type { PreparedSuite } from "../../client/prepare.ts";
import { declareAgent } from "../../core/config/agents/index.ts";
import type { Compilation } from "../../core/config/config.ts";
import { holdsReference } from "../../core/config/secrets/variables.ts";
import { chooseSuite, scenarioFilesOf } from "../../core/config/selection.ts";
import type { Located } from "../../core/config/yaml/located.ts";
import { toolsNamedBy } from "../../core/grade/assertions/index.ts";
import { allAssertions } from "../../core/play/plan.ts";
import { EVERY_TOOL, type Mock } from "../../core/tools/mock.ts";
import { AUTO, weightSchema } from "../../core/tools/schema.ts";
import type { RunResult } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";

export interface MockPlace {
  tool: string;
  /** The name of a shared mock. */
  name?: string;
  file: string;
  line: number;
}

const placeOf = (tool: string, { span }: Located, name?: string): MockPlace => ({
  tool,
  name,
  file: span.file,
  line: span.line,
});

const scenariosIn = (files: Compilation["files"], path: string) =>
  files.documents(path).flatMap((read) => (read.isList ? read.items() : [read]));

/** An agent that declares no tools is taken to have those that are mocked for it. */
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

/** Reads the files of every suite as they are written, so that a skipped or overridden use still counts. */
export function unreferencedMocks(prepared: PreparedSuite, compilation: Compilation): MockPlace[] {
  const { config, files } = compilation;
  const suites = config.at("suites").entries();
  const paths = [undefined, ...suites.map(([name]) => name)].flatMap((name) => {
    const suite = chooseSuite(name, compilation);
    return suite ? scenarioFilesOf(suite, compilation) : [];
  });
  const documents = [...new Set([...paths, ...(prepared.request.paths ?? [])])].flatMap((path) =>
    scenariosIn(files, path),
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
      const isDrawn = (mock: Located) =>
        names.includes(AUTO) && weightSchema.safeParse(mock.at("weight").value).data !== 0;
      const unused = named.entries().filter(([name, mock]) => !names.includes(name) && !isDrawn(mock));
      return unused.map(([name, mock]) => placeOf(tool, mock, name));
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

export async function latestRun({ project, compiled }: PreparedSuite, options: HistoryOptions) {
  // Opening the history would create its folder.
  if (!options.apiUrl && !existsSync(dataDirectory(project))) return undefined;
  const run = (await listRuns(options, { suite: compiled.suite })).find(({ status }) => status === "completed");
  return run && loadRun(options, run.run_id);
}

/** A mock that several scenarios get from one place is listed only if none of them called it. */
export function uncalledMocks(prepared: PreparedSuite, compilation: Compilation, run: RunResult): MockPlace[] {
  const { config, files } = compilation;
  const { scenarios, suite } = prepared.compiled;
  const documents = new Map(
    [...new Set(scenarios.map(({ at }) => at.file))].map((file) => [file, scenariosIn(files, file)]),
  );
  const inherited = [
    ...config.at("suites", suite, "tools").entries(),
    ...mocksWrittenIn(config.without("suites")),
    ...mocksWrittenIn(config.at("suites", suite)),
  ];
  const results = new Map(run.scenarios.map((result) => [result.name, result]));
  const places = new Map<string, MockPlace>();
  const called = new Set<string>();
  const note = (place: MockPlace, wasCalled: boolean) => {
    places.set(JSON.stringify(place), place);
    if (wasCalled) called.add(JSON.stringify(place));
  };
  for (const { name, at, mocks } of scenarios) {
    const trials = results.get(name)?.trials ?? [];
    const calls = trials.flatMap(({ transcript }) => entriesOf(transcript, "tool"));
    // A conversation that broke off says nothing of the calls that it would have made.
    if (calls.length === 0 && trials.every(({ status }) => status === "errored")) continue;
    const document = documents.get(at.file)?.findLast(({ span }) => span.line <= at.line);
    for (const [tool, mock] of Object.entries(mocks)) {
      if (tool === EVERY_TOOL) continue;
      const ofTool = calls.filter((call) => call.name === tool);
      const own = document?.at("fixtures", "tools", tool);
      const written = own?.isSet ? own : inherited.find(([other]) => other === tool)?.[1];
      if (written) note(placeOf(tool, written), ofTool.length > 0);
      for (const shared of sharedIn(mock)) {
        note(
          placeOf(tool, config.at("mocks", tool, shared), shared),
          ofTool.some((call) => call.mock === shared),
        );
      }
    }
  }
  return [...places].flatMap(([key, place]) => (called.has(key) ? [] : [place]));
}

function sharedIn({ shared, sequence = [], cases = [], auto = [], lookup }: Mock): string[] {
  if (shared !== undefined) return [shared];
  return [...sequence, ...cases, ...auto, ...(lookup?.otherwise ? [lookup.otherwise] : [])].flatMap(sharedIn);
}
