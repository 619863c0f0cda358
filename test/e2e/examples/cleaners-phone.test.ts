import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { startToneAudio } from "../../fakes/audio.ts";
import { runCli } from "../../support/cli.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

function copyPhoneExample() {
  const cwd = makeProject();
  const filter = (path) => ![".tableread", ".env", "node_modules"].includes(basename(path));
  cpSync(join(REPOSITORY, "examples/cleaners-phone"), cwd, { recursive: true, filter });
  symlinkSync(join(REPOSITORY, "node_modules"), join(cwd, "node_modules"));
  return cwd;
}

/** `failed` has the source line of every check that did not pass, under its scenario's name. */
async function run(args, { env = {}, cwd = copyPhoneExample() } = {}) {
  const { code, stdout, stderr } = await runCli(["run", "--fail-on-any", "--json", "result.json", ...args], {
    cwd,
    env: { CLEANERS_PORT: String(await freePort()), ...env },
  });
  const output = stdout + stderr;
  expect(output).not.toContain("not-a-real-auth-token");
  const result = JSON.parse(readFileSync(join(cwd, "result.json"), "utf8"));
  const failed = result.scenarios.flatMap(({ name, file, trials }) => {
    const lines = readFileSync(join(cwd, file), "utf8").split("\n");
    const checks = trials.flatMap((trial) => trial.checks).filter(({ status }) => status !== "passed");
    return checks.map(({ line }) => `${name} ${lines[line - 1]?.trim()}`);
  });
  return { code, output, result, failed };
}

async function runWithAudio(args) {
  const audio = await startToneAudio();
  const env = { OPENAI_BASE_URL: audio.url, SPEECH_MODEL: "tones", TRANSCRIPTION_MODEL: "tones" };
  return run(["--suite", "audio", ...args], { env }).finally(audio.close);
}

// Calls run in real time and mostly wait, so all the runs overlap.
vi.setConfig({ maxConcurrency: 6, testTimeout: 120_000 });

test.concurrent("the text suite passes with no key", async () => {
  const { code, output, result } = await run([]);
  expect(code, output).toBe(0);
  expect(result).toMatchObject({ passed: 7, failed: 0, errored: 0, skipped: 0 });
});

test.concurrent.each([
  ["deaf", "interrupter - contains: you owe 18 dollars"],
  ["mute", "silent_line - contains: still there"],
])("in text, the %s version fails one assertion", async (version, assertion) => {
  const { code, output, result, failed } = await run(["--agent-version", version]);
  expect(failed, output).toEqual([assertion]);
  expect(result).toMatchObject({ passed: 6, failed: 1, errored: 0 });
  expect(code).toBe(1);
});

test.concurrent("the agent refuses a call that is signed with another token", async () => {
  const cwd = copyPhoneExample();
  const config = join(cwd, "tableread.yaml");
  writeFileSync(
    config,
    readFileSync(config, "utf8").replace("TWILIO_AUTH_TOKEN: *token", "TWILIO_AUTH_TOKEN: another"),
  );
  const { code, output } = await run(["--name", "keypad_entry"], { cwd });
  expect(output).toContain("HTTP 403");
  expect(code).toBe(2);
});

test.concurrent("the audio suite passes", async () => {
  const { code, output, result } = await runWithAudio([]);
  expect(code, output).toBe(0);
  expect(result).toMatchObject({ passed: 7, failed: 0, errored: 0, skipped: 0 });
});

test.concurrent("with audio, the deaf version fails only for talking over the caller", {
  timeout: 120_000,
}, async () => {
  const { code, output, failed } = await runWithAudio(["--agent-version", "deaf", "--name", "interrupter"]);
  expect(failed, output).toEqual(["interrupter - barge_in_under_ms: 1200"]);
  expect(code).toBe(1);
});
