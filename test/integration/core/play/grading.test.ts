import { expect, test } from "vitest";
import { regradeRun } from "../../../../client/runs/rerun.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { startModel } from "../../../fakes/model.ts";
import { httpConfig, modelConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { makeProject, writeFiles } from "../../../support/project.ts";

onBothHosts("grading", (host) => {
  test("blames a missing mock alike whether an `expect` is written out or is an alias", async () => {
    const model = await serving(
      startModel(({ lastUser, toolResults }) => {
        if (lastUser === "Hello") return "Done.";
        return toolResults.length > 0 ? "Sorry." : { toolCalls: [{ name: "look_up", arguments: {} }] };
      }),
    );
    const scenario = (name, first, second) =>
      `scenario: ${name}\nscript:\n  - caller: Hello\n    expect: ${first}\n  - caller: Find it\n    expect: ${second}\n`;
    const { scenarios } = await host.play(
      {
        "tableread.yaml": modelConfig(model.url, { tools: [{ name: "look_up" }] }),
        "scenarios/a.yaml": scenario("aliased", "&done [{ contains: done }]", "*done"),
        "scenarios/b.yaml": scenario("written", "[{ contains: done }]", "[{ contains: done }]"),
      },
      { failOnAny: true },
    );
    expect(scenarios).toHaveLength(2);
    for (const { status, trials } of scenarios) {
      expect(status).toBe("errored");
      expect(trials[0].error).toMatchObject({ source: "mock", code: "missing_mock", turn: 2 });
      expect(trials[0].checks.map(({ id, status }) => [id, status])).toEqual([
        ["step-1/transcript_contains", "passed"],
        ["step-2/transcript_contains", "failed"],
      ]);
    }
  });

  test("passes a regrade once the assertion that errored is deleted, and not before", async () => {
    const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
    const suite = (more) => ({
      "scenarios/a.yaml": `scenario: a\nscript: [Hello]\nassertions:\n  - transcript_contains: ok\n${more}`,
    });
    const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), ...suite("  - tool_not_called: refund\n") });
    const options = { cwd, env: {}, ...host.connection() };
    const errorOf = (run) => [run.verdict, run.scenarios[0].trials[0].error?.code];
    expect(errorOf(await host.play(cwd, options))).toEqual(["errored", "missing_evidence"]);
    expect(errorOf(await regradeRun(options))).toEqual(["errored", "missing_evidence"]);
    writeFiles(cwd, suite(""));
    expect(errorOf(await regradeRun(options))).toEqual(["passed", undefined]);
  });
});
