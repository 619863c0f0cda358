import { expect, test } from "vitest";
import { compileSuite } from "../../../../core/config/compile.ts";
import { uploadedRepository } from "../../../../core/config/files.ts";
import { fingerprintOf } from "../../../../core/config/fingerprint.ts";
import { unpricedModels } from "../../../../core/run/budget.ts";
import { CONFIG, compile, problemsOf, STARTED_AT } from "../../../support/compile.ts";
import { underlined } from "../../../support/editor.ts";

const PHONE = "agents:\n  desk:\n    type: media-stream\n    url: ws://127.0.0.1:4310/call\n";
const models = (speech = "") => `models:\n  speech: { model: tts${speech} }\n  transcription: { model: stt }\n`;
const env = { OPENAI_API_KEY: "sk-for-audio" };
const project = (config) => ({
  "tableread.yaml": config,
  "scenarios/a.yaml": "scenario: a\nchannel: voice\nscript: [Hello]\nassertions: [{ transcript_contains: hi }]\n",
});

test("an agent with audio needs both models, and its line says so", () => {
  expect(problemsOf(project(PHONE))).toEqual([
    expect.stringMatching(/^tableread.yaml:3:5 .*needs a speech model.*models: \{ speech:/),
    expect.stringMatching(/^tableread.yaml:3:5 .*needs a transcription model/),
  ]);
});

test("the audio models get the key, which stays secret, and need no price", () => {
  const { plan, secrets } = compile(project(PHONE + models(", voice: coral")), { env });
  expect(plan.models).toMatchObject({
    speech: { model: "tts", voice: "coral", api_key: "sk-for-audio" },
    transcription: { model: "stt", api_key: "sk-for-audio" },
  });
  expect([secrets, unpricedModels(plan)]).toEqual([["sk-for-audio"], []]);
});

test("a run that does not play that agent needs neither, nor their key", () => {
  expect(compile(project(CONFIG + PHONE.replace("agents:\n  desk", "  phone") + models())).plan.models).toEqual({});
});

test("regrading needs neither audio model", () => {
  expect(
    compileSuite(
      { config: "tableread.yaml" },
      {
        repository: uploadedRepository(project(PHONE)),
        environment: {},
        defaultEndpoint: {},
        startedAt: STARTED_AT,
        gradeOnly: true,
      },
    ).plan.models,
  ).toEqual({});
});

test.each([
  ["speech: { voice: coral }", /model/],
  ["speech: { model: m, stream: true }", /stream/],
  ["transcription: { model: m, voice: coral }", /voice/],
  ["judge: { model: m, voice: coral }", /voice/],
])("%s is refused, in an editor too", (entry, key) => {
  const config = `${CONFIG}models:\n  ${entry}\n`;
  expect(problemsOf({ "tableread.yaml": config })).toEqual([expect.stringMatching(key)]);
  expect(underlined("config", config)).not.toEqual([]);
});

test("another voice starts a new baseline, and another address does not", () => {
  const [plain, moved, revoiced] = ["", ", base_url: http://localhost:1", ", voice: coral"].map((keys) => {
    const { plan, scenarios } = compile(project(PHONE + models(keys)), { env });
    return fingerprintOf(scenarios[0], plan, { config: "tableread.yaml", version: undefined, startedAt: STARTED_AT });
  });
  expect(moved).toBe(plain);
  expect(revoiced).not.toBe(plain);
});
