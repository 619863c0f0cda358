import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startGitHub } from "../../fakes/github.ts";
import { runAction } from "../../support/action.ts";
import { runCli } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";
import { serving } from "../../support/hosts.ts";
import { writeFiles } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

/** A bug for each scenario. None of them changes what the agent claims to have done. */
const BUGS = {
  "agent/desk.ts": [
    ["JSON.stringify({ address })", "JSON.stringify({ address, newsletter: true })"],
    ["line.pence * line.quantity", "line.pence"],
    ["const { delivered_on }", "const { ordered_on: delivered_on }"],
  ],
  "agent/facts.ts": [["£4.95", "£5.95"]],
};

async function supportDesk({ broken = false } = {}) {
  const example = await copyExample("support-desk", "DATABASE_PORT");
  for (const [file, edits] of broken ? Object.entries(BUGS) : []) {
    const source = readFileSync(join(example.cwd, file), "utf8");
    for (const [written] of edits) expect(source).toContain(written);
    writeFiles(example.cwd, { [file]: edits.reduce((text, [from, to]) => text.replace(from, to), source) });
  }
  return example;
}

describe.each(["embedded", "workerd"])("the support desk through the Action, on %s", (host) => {
  async function play(options) {
    const [{ cwd, env }, github] = await Promise.all([supportDesk(options), serving(startGitHub())]);
    const worker = host === "workerd" && (await serving(startWorkerd()));
    const inputs = worker ? { "api-url": worker.url, "api-token": worker.token } : {};
    const { code } = await runAction({ github, workspace: cwd, env, inputs });
    const annotations = github.checks.flatMap((check) => check.annotations);
    return { code, comment: github.comments[0].body, annotations };
  }

  test("passes", async () => {
    const { code, comment } = await play();
    expect([code, comment]).toEqual([0, expect.stringContaining("103")]);
  });

  test("fails each scenario when the agent is broken, and says why", async () => {
    const { code, annotations } = await play({ broken: true });
    expect(code).toBe(1);
    const places = annotations.map(({ path, start_line }) => `${path}:${start_line}`);
    const rows = [17, 18, 19, 20, 21].map((line) => `scenarios/questions.csv:${line}`);
    expect(places.sort()).toEqual([...[11, 32, 44].map((line) => `scenarios/desk.yaml:${line}`), ...rows]);
    const messages = annotations.map(({ message }) => message).join("\n");
    for (const cause of ["newsletter", "'£28.44'", "the last day is 15 March 2028"]) expect(messages).toContain(cause);
  });
});

test("chat, doctor and audit work with a module and its functions", async () => {
  const example = await supportDesk();
  const [chat, doctor, audit] = [
    await runCli(["chat", "--message", "Can I bring my dog?"], example),
    await runCli(["doctor"], example),
    await runCli(["audit", "--json", "--name", "basket_total"], example),
  ];
  expect(chat.stdout).toContain("on a lead");
  expect([doctor.code, doctor.stdout]).toEqual([0, expect.stringContaining("Answered")]);
  expect(JSON.parse(audit.stdout).scenarios).toMatchObject([{ name: "basket_total", status: "sound" }]);
});

test("a failed trial is imported with its functions, from any folder, and fails until the agent is fixed", async () => {
  const example = await supportDesk({ broken: true });
  await runCli(["run", "--name", "basket_total"], example);
  const imported = await runCli(["import", "--out", "scenarios/replay.yaml"], example);
  expect([imported.code, imported.stderr]).toEqual([0, expect.any(String)]);
  const replay = readFileSync(join(example.cwd, "scenarios/replay.yaml"), "utf8");
  expect(replay).toContain("/scenarios/checks.ts#total");
  const fixed = await supportDesk();
  writeFiles(fixed.cwd, { "scenarios/deeper/replay.yaml": replay });
  expect((await runCli(["run", "scenarios/replay.yaml"], example)).code).toBe(1);
  expect((await runCli(["run", "scenarios/deeper/replay.yaml"], fixed)).code).toBe(0);
});
