import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { regradeRun, resumeRun } from "../../../../client/runs/rerun.ts";
import { judgeAnswer, startModel } from "../../../fakes/model.ts";
import { serving } from "../../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../../support/project.ts";
import { redirectConnections } from "../../../support/redirect.ts";

// Each format's `interrupted` folder holds a run that was killed: one trial in mid-conversation, one between two
// requests to the judge, and three that had ended in errors, which format 1 knew only by their sentences.
const STORED = join(REPOSITORY, "test/stored");
/** The model's address is part of the stored agent, and `resume` refuses another agent. */
const STORED_MODEL_URL = "http://127.0.0.1:18473";

const trialsOf = (run) => Object.fromEntries(run.scenarios.map(({ name, trials }) => [name, trials[0]]));

test.each(readdirSync(STORED))("a killed run of %s is resumed from its saved steps, and regraded", async (format) => {
  const sample = join(STORED, format, "interrupted");
  const model = await serving(startModel((request) => (request.role === "judge" ? judgeAnswer(request) : "ok")));
  redirectConnections(STORED_MODEL_URL, model.url);
  const cwd = makeProject();
  cpSync(join(sample, "project"), cwd, { recursive: true });
  cpSync(join(sample, "storage"), join(cwd, ".tableread"), { recursive: true });
  const options = { cwd, env: {}, project: "stored", revision: "first" };

  const resumed = trialsOf(await resumeRun(options));
  expect(model.requests.map(({ role }) => role).sort()).toEqual(["agent", "judge"]);
  expect(resumed.killed_while_playing).toMatchObject({ status: "passed", shows: ["tool_calls", "handoff", "usage"] });
  expect(resumed.killed_while_playing.transcript.map(({ text }) => text)).toEqual(["first", "ok", "second", "ok"]);
  expect(resumed.killed_while_judging).toMatchObject({ status: "passed", checks: [{ id: "rubric" }] });
  expect(resumed.killed_while_judging.trace.map(({ kind }) => kind)).toEqual(["agent", "judge", "judge"]);
  for (const name of ["missing_evidence", "missing_mock", "invented_detail"])
    expect(resumed[name].status).toBe("errored");

  const unchanged = trialsOf(await regradeRun(options));
  for (const name of ["missing_evidence", "missing_mock", "invented_detail"]) {
    expect(unchanged[name].error).toEqual({ ...resumed[name].error, code: name });
    expect(unchanged[name].notes).toEqual(resumed[name].notes);
  }

  const file = "scenarios/desk.yaml";
  writeFiles(cwd, { [file]: readFileSync(join(cwd, file), "utf8").replace(", { sources: [] }", "") });
  expect(trialsOf(await regradeRun(options)).missing_evidence).toMatchObject({ status: "passed", error: null });
});
