import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { startToneAudio } from "../../fakes/audio.ts";
import { REAL_SPEECH_NEEDS, startRealSpeech } from "../../fakes/real-speech.ts";
import { withAudioPrograms } from "../../support/audio-programs.ts";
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

/** The words of the shop and its callers, and other numbers to mistake theirs for. The recogniser gets no sentence. */
const VOCABULARY = `a are being bring can cleaned cleaners close closed coat counter do dollars dress fern from front hello
hill hours human i in is keypad missed my no nobody number open operator owe person please pound press putting ready real
robin someone something sorry still such suit talk that the then there through ticket to until use we went when wrong you
your zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen twenty`;

/** Both ends of the call speak and listen through the server that `startAudio` starts. */
function audioSuiteTests(startAudio) {
  async function runWithAudio(args) {
    const audio = await startAudio();
    const env = { OPENAI_BASE_URL: audio.url, SPEECH_MODEL: "local", TRANSCRIPTION_MODEL: "local" };
    return run(["--suite", "audio", ...args], { env }).finally(audio.close);
  }

  test("the audio suite passes", async () => {
    const { code, output, result } = await runWithAudio([]);
    expect(code, output).toBe(0);
    expect(result).toMatchObject({ passed: 7, failed: 0, errored: 0, skipped: 0 });
  });

  test("the deaf version fails only for talking over the caller", async () => {
    const { code, output, failed } = await runWithAudio(["--agent-version", "deaf", "--name", "interrupter"]);
    expect(failed, output).toEqual(["interrupter - barge_in_under_ms: 1200"]);
    expect(code).toBe(1);
  });
}

// Calls run in real time and mostly wait, so all the runs overlap.
vi.setConfig({ maxConcurrency: 8 });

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

describe.concurrent("with tones", () => audioSuiteTests(startToneAudio));

const startSpeech = () => startRealSpeech({ vocabulary: VOCABULARY });
withAudioPrograms("with real speech", REAL_SPEECH_NEEDS, () => audioSuiteTests(startSpeech), { concurrent: true });
