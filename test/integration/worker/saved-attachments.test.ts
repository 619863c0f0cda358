import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCrashableWorker } from "../../../scripts/chaos/hosts.ts";
import { startModel } from "../../fakes/model.ts";
import { modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const pdf = Buffer.from(`%PDF-${"\xff".repeat(2000)}`, "latin1");
const notes = `Costs $& and "é"\n`.repeat(100);
const FILES = {
  "scenarios/a.pdf": pdf,
  "scenarios/a.txt": notes,
  "scenarios/a.yaml": "scenario: a\nscript: [{ caller: hi, attach: [a.pdf, a.txt] }, more]\nassertions: none",
};

test("a trial that goes on from its saved state sends its attachments again, unchanged", async () => {
  const worker = await serving(startCrashableWorker({ TABLEREAD_WATCH_SECONDS: "3" }));
  const runId = Promise.withResolvers();
  const model = await serving(
    startModel(async () => {
      if (model.requests.length === 2) await worker.crash("RUNNERS", `${await runId.promise}-0`);
      return { text: "ok", usage: { input: 5000, output: 5 } };
    }),
  );
  const listener = { onProgress: ({ run_id }) => runId.resolve(run_id) };
  const result = await play({ ...FILES, "tableread.yaml": modelConfig(model.url) }, { ...worker.connection, listener });
  expect([result.verdict, ...model.requests.map(({ messages }) => messages.length)]).toEqual(["passed", 1, 3, 3]);
  expect(model.requests[2].body).toEqual(model.requests[1].body);
  for (const content of [pdf.toString("base64"), JSON.stringify(notes).slice(1, -1)])
    expect(JSON.stringify(model.requests[2].body)).toContain(content);
});

test("a run that a release left in mid-play, with its whole plan in its context, plays on", async () => {
  const sample = join(REPOSITORY, "test/stored/format-3/interrupted-workerd");
  const persist = makeProject();
  cpSync(join(sample, "storage"), persist, { recursive: true });
  const model = await serving(
    startModel(({ lastUser, toolResults }) =>
      lastUser === "more" && toolResults.length === 0
        ? { toolCalls: [{ name: "find" }] }
        : (toolResults[0]?.content ?? "ok"),
    ),
  );
  const outbound = async (request) =>
    fetch(`${model.url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: await request.text(),
    });
  const { url, token } = await serving(startWorkerd({ persist, outbound, bindings: { TABLEREAD_WATCH_SECONDS: "2" } }));
  const { run_id } = JSON.parse(readFileSync(join(sample, "summary.json"), "utf8"));
  const headers = { authorization: `Bearer ${token}` };
  const read = async () => (await fetch(`${url}/v1/test-runs/${run_id}`, { headers })).json();

  // This only sets the alarm, which the sample does not hold.
  await fetch(`${url}/v1/test-runs/${run_id}/resume`, { method: "POST", headers });
  await expect.poll(read).toMatchObject({ status: "completed", verdict: "passed" });
  // The first trial goes on from its second turn, and the second is played whole.
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([3, 5, 1, 3, 5]);
  for (const { body, system } of model.requests)
    expect([system, JSON.stringify(body)]).toEqual(["Be brief.", expect.stringContaining(pdf.toString("base64"))]);
});
