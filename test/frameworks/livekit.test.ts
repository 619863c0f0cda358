import { cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { encodeMulaw } from "../../core/voice/audio/mulaw.ts";
import { Reader } from "../e2e/docs/reader.ts";
import { startToneAudio, tonesToText } from "../fakes/audio.ts";
import { startAudioEndpoints } from "../fakes/audio-endpoints.ts";
import { startModel } from "../fakes/model.ts";
import { orderModel } from "../fakes/order-model.ts";
import { callAsPage } from "../support/calls-by-microphone.ts";
import { runCli, spawnCli } from "../support/cli.ts";
import { erroredWith, failedWith, PASSED } from "../support/framework-trials.ts";
import { onBothHosts, play } from "../support/hosts.ts";
import { INSTALL_TIMEOUT_MS, installPackages } from "../support/packages.ts";
import { makeProject } from "../support/project.ts";
import { launchUi } from "../support/workbench.ts";

const MOCKED = { fixtures: { tools: { find_order: { returns: { status: "lost" } } } } };

let packages: string;
let model: Awaited<ReturnType<typeof startModel>>;
let speech: Awaited<ReturnType<typeof startToneAudio>>;
beforeAll(async () => {
  packages = await installPackages("test/frameworks/livekit");
  [model, speech] = await Promise.all([startModel(orderModel), startToneAudio()]);
}, INSTALL_TIMEOUT_MS);
afterAll(() => Promise.all([model?.close(), speech?.close()]));

/** A project with a copy of the agent. `env` is added to its environment, and the other keys to its config. */
function project(scenarios, { env, transcriber = speech, ...keys } = {}) {
  const start = {
    command: "echo started >> started.log && node agent.js",
    env: { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "test-key", ...env },
    timeout_seconds: 200,
  };
  const audioModel = { model: "m", base_url: speech.url };
  const cwd = makeProject({
    "tableread.yaml": JSON.stringify({
      agents: { bot: { type: "livekit", start, greeting_wait_ms: 0, ...keys } },
      models: { speech: audioModel, transcription: { ...audioModel, base_url: transcriber.url } },
    }),
    "scenarios/all.yaml": Object.entries(scenarios)
      .map(([scenario, rest]) => JSON.stringify({ scenario, critical: true, trials: 1, assertions: "none", ...rest }))
      .join("\n---\n"),
  });
  for (const name of ["agent.js", "tones.js", "package.json"]) cpSync(join(packages, name), join(cwd, name));
  symlinkSync(join(packages, "node_modules"), join(cwd, "node_modules"));
  return cwd;
}

/** What the agent's processes logged, as pairs of a process id and an event. */
function logOf(cwd) {
  const file = join(cwd, "agent.log");
  const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  return lines.map((line) => line.split(" "));
}

function isRunning(pid) {
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

/** Plays the scenarios, and gives each one's first trial by name, and the real tools that ran. */
async function playAll(scenarios, keys, host = { play }) {
  const cwd = project(scenarios, keys);
  const result = await host.play(cwd, { env: { PATH: process.env.PATH, PRINTER_API_KEY: "pk-81f3a9c07d2e" } });
  const trials = result.scenarios.map(({ name, trials: [trial] }) => {
    const problems = [trial.error, ...trial.checks.filter(({ status }) => status !== "passed")];
    const of = (wanted) => trial.transcript.filter(({ role }) => role === wanted);
    const summary = {
      said: of("agent").map(({ turn, text }) => `${turn} ${text}`),
      calls: of("tool"),
      handoffs: trial.transcript.flatMap(({ handoff }) => handoff ?? []),
      why: problems.flatMap((problem) => problem?.message ?? []).join("\n"),
    };
    return [name, { ...trial, ...summary }];
  });
  const log = logOf(cwd);
  const sessions = log.filter(([, event]) => event === "session").map(([pid]) => pid);
  const ran = log.map(([, event]) => event).filter((event) => event !== "session");
  const starts = readFileSync(join(cwd, "started.log"), "utf8").trim().split("\n").length;
  return { ...Object.fromEntries(trials), result, starts, sessions, ran };
}

describe("a LiveKit agent", { concurrent: true }, () => {
  test("reads calls, results, handoffs, tokens and the end, with a new process for each conversation", async ({
    expect,
  }) => {
    const { tools, handoff, goodbye, mocked, starts, sessions } = await playAll(
      {
        tools: { script: ["Use find_order", "Use track_parcel", "Thanks"] },
        handoff: { script: ["Use ask_billing", "Hello"], assertions: [{ handoff_to: "billing" }] },
        goodbye: { script: ["Use end_call {}", "Hello"] },
        mocked: { ...MOCKED, script: ["Use find_order"] },
      },
      { max_processes: 2 },
    );
    expect(tools).toMatchObject({
      ...PASSED,
      said: [
        "1 One moment.",
        '1 Result: {"order":"A17","status":"shipped"}',
        "2 One moment.",
        "2 Result: The carrier is offline",
        "3 You help with orders. Heard: Use find_order | Use track_parcel | Thanks",
      ],
      calls: [
        { turn: 1, name: "find_order", arguments: { order: "A17" }, result: { order: "A17", status: "shipped" } },
        { turn: 2, name: "track_parcel", error: "The carrier is offline" },
      ],
      handoffs: [],
      usage: { agent: { input_tokens: 50, output_tokens: 25 } },
    });
    expect(handoff).toMatchObject({
      ...PASSED,
      said: ["1 One moment.", "1 Billing here.", "2 You handle billing. Heard: Hello"],
      handoffs: ["billing"],
    });
    expect(goodbye).toMatchObject({ ended_by: "agent", calls: [{ name: "end_call" }] });
    expect(goodbye.said).toEqual(["1 One moment.", '1 Result: "say goodbye to the user"']);
    expect(mocked).toMatchObject(erroredWith("The real find_order ran", "mock"));
    // A spare that was never used has run none of the agent's code.
    expect(starts).toBeGreaterThan(4);
    expect(new Set(sessions).size).toBe(4);
    await expect.poll(() => sessions.filter(isRunning)).toEqual([]);
  });

  test("keeps a greeting as turn 0 whoever speaks first", async () => {
    const { greeted, caller } = await playAll(
      {
        greeted: { first_turn: "agent", script: ["Hello"] },
        caller: { script: ["Hello"] },
      },
      { greeting_wait_ms: 30_000, env: { GREETING: "on_enter", SPEECH_URL: speech.url } },
    );
    const said = ["0 You help with orders. Heard:", "1 You help with orders. Heard: Hello"];
    expect([greeted, caller]).toMatchObject([
      { ...PASSED, said },
      { ...PASSED, said },
    ]);
  });

  test("fails on a model's error and on a crash, with the output but not its secret", async () => {
    const { broken, crash, result } = await playAll({
      broken: { script: ["Hello", "Break"] },
      crash: { script: ["Use print_label"] },
    });
    expect(broken).toMatchObject({ ...failedWith("openai.LLM"), said: [expect.stringContaining("Hello")] });
    expect(crash).toMatchObject(failedWith("its command exited with code 3"));
    expect(crash.why).toContain("The printer refused the key");
    expect(crash.why).not.toContain("DEBUG");
    expect(JSON.stringify(result)).not.toContain("pk-81f3a9c07d2e");
  });

  test("fails on a crash whose exit code comes after slow shutdown callbacks", async () => {
    const scenario = { first_turn: "agent", channel: "voice", script: [{ silence: 60 }] };
    const { late } = await playAll({ late: scenario }, { env: { FAILS_LATE: "1" } });
    expect(late).toMatchObject(failedWith("The database is down"));
  });

  test("with audio, sees a tool that closes the session, and a handoff that outlasts the pause", async () => {
    const keys = { audio: true, pause_ms: 2500, env: { SPEECH_URL: speech.url } };
    const [{ closed }, { slow }] = await Promise.all([
      playAll({ closed: { script: ["Use hang_up"] } }, keys),
      playAll({ slow: { script: ["Use ask_billing"] } }, { ...keys, env: { ...keys.env, EXIT_MS: "5000" } }),
    ]);
    expect([closed, slow]).toMatchObject([
      { ...PASSED, calls: [{ name: "hang_up" }] },
      { ...PASSED, handoffs: ["billing"] },
    ]);
  });

  test("follows the guide's example", async () => {
    const cwd = makeProject();
    symlinkSync(join(packages, "node_modules"), join(cwd, "node_modules"));
    const orders = await startModel((request) => orderModel({ ...request, lastUser: "Use find_order" }));
    const replace = { "npm install": "echo", "OPENAI_API_KEY=…": "OPENAI_API_KEY=test-key" };
    const reader = new Reader("docs/guides/test-a-livekit-agent.md", {
      cwd,
      env: { OPENAI_BASE_URL: orders.url },
      replace,
    });
    await reader.follow("A whole example").finally(() => orders.close());
    expect(reader.output).toContain("1 passed");
  });

  test("shows the tool that a turn is stuck in", async () => {
    const { stuck } = await playAll({ stuck: { script: ["Use search_archive"] } }, { timeout_seconds: 8 });
    expect(stuck).toMatchObject({ ...failedWith("within 8 s"), calls: [{ name: "search_archive" }] });
  });

  test("stops the agent on Ctrl-C", async ({ expect }) => {
    const cwd = project({ stuck: { script: ["Use search_archive"] } });
    const { child, finished } = spawnCli(["run"], { cwd });
    await expect.poll(() => logOf(cwd).map(([, event]) => event), { timeout: 240_000 }).toContain("search_archive");
    child.kill("SIGINT");
    await finished;
    await expect.poll(() => isRunning(logOf(cwd)[0][0])).toBe(false);
  });

  test("gives a call that waits for a task its real result, and not what the model was told meanwhile", async () => {
    const { task } = await playAll(
      { task: { script: ["Use change_address", "Use confirm"] } },
      { gateway: true, real_tools: "*" },
    );
    expect(task).toMatchObject({
      ...PASSED,
      calls: [
        { turn: 1, name: "change_address" },
        { turn: 2, name: "confirm" },
      ],
      handoffs: ["address", "desk"],
    });
    expect(task.calls[0].result).toBe("Moved");
  });

  test("counts a call for the interruption that asked for it, however slow the transcription is", async ({
    onTestFinished,
  }) => {
    const hear = (samples) => sleep(3000).then(() => tonesToText(encodeMulaw(samples)));
    const slow = await startAudioEndpoints({ speak: () => new Uint8Array(), hear });
    onTestFinished(() => slow.close());
    const script = ["Hello", { caller: "Use find_order", interrupt: { after_ms: 300 } }];
    const keys = { audio: true, gateway: true, pause_ms: 500, transcriber: slow, env: { SPEECH_URL: speech.url } };
    const { call } = await playAll({ call: { ...MOCKED, script } }, keys);
    expect(call).toMatchObject({ ...PASSED, calls: [{ turn: 2, name: "find_order", origin: "mocked" }] });
  });

  test("proves no lack of a handoff if the gateway kept an unknown tool from running", async () => {
    const assertions = [{ handoff_to: false }];
    const scenarios = {
      blocked: { script: ["Use ask_billing"], assertions },
      mocked: { ...MOCKED, script: ["Use find_order"], assertions },
    };
    const { blocked, mocked } = await playAll(scenarios, { gateway: true });
    expect([blocked, mocked]).toMatchObject([
      erroredWith("ask_billing did not run, and might have handed off"),
      PASSED,
    ]);
  });

  onBothHosts("with the gateway", (host) => {
    test("mocks the same words in several conversations, on LiveKit Inference", async () => {
      const withStatus = (status) => ({
        fixtures: { tools: { find_order: { returns: { status } } } },
        script: ["Use find_order", "Use track_parcel", "Use ask_billing"],
      });
      const env = {
        GREETING: "on_enter",
        LIVEKIT_INFERENCE_URL: model.url,
        LIVEKIT_API_KEY: "test-key",
        LIVEKIT_API_SECRET: "test-secret-test-secret-test-secret",
      };
      const keys = { gateway: true, real_tools: "ask_billing", greeting_wait_ms: 30_000, env };
      const { ran, ...trials } = await playAll({ lost: withStatus("lost"), late: withStatus("late") }, keys, host);
      for (const status of ["lost", "late"]) {
        expect(trials[status]).toMatchObject({
          calls: [
            { turn: 1, name: "find_order", origin: "mocked", result: { status } },
            { turn: 2, name: "track_parcel", origin: "blocked" },
            { turn: 3, name: "ask_billing" },
          ],
          handoffs: ["billing"],
          usage: { agent: { input_tokens: 60, output_tokens: 30 } },
        });
        expect(trials[status].said[1]).toContain(`{"status":"${status}"}`);
      }
      expect(ran).toEqual(["ask_billing", "ask_billing"]);
    });

    test("speaks, interrupts and records, with mocks and handoffs", async () => {
      const line = `Use ask_billing {"order":"${"7".repeat(52)}"}`;
      const script = ["Use find_order", { caller: line, interrupt: { after_ms: 100 } }];
      const env = { GREETING: "say", SPEECH_URL: speech.url };
      const long = { fixtures: { tools: { find_order: { returns: "It is lost. ".repeat(30) } } } };
      const keys = { audio: true, gateway: true, real_tools: "ask_billing", pause_ms: 1000, env };
      const { call, ran } = await playAll({ call: { ...long, first_turn: "agent", script } }, keys, host);
      expect(call).toMatchObject({
        ...PASSED,
        medium: "audio",
        recording: { truncated: false },
        calls: [
          { turn: 1, name: "find_order", origin: "mocked" },
          { turn: 2, name: "ask_billing" },
        ],
        handoffs: ["billing"],
      });
      expect(call.said[0]).toBe("0 Orders desk.");
      expect(call.said.at(-1)).toContain("Billing here.");
      // The agent clears its audio only after the line, which takes 4 s. Until then it has only paused it.
      expect(call.turns.at(-1).barge_in_ms).toBeLessThan(4000);
      expect(ran).toEqual(["ask_billing"]);
    });
  });
});

test("takes a call from the workbench's microphone, and passes the scenario that it becomes", async () => {
  const env = { GREETING: "say", SPEECH_URL: speech.url };
  const cwd = project({ other: { script: ["Hi"] } }, { audio: true, gateway: true, pause_ms: 1000, env });
  const ui = await launchUi(cwd);
  const mocks = [{ tool: "find_order", kind: "returns", text: "lost" }];
  const call = await callAsPage(ui, { settings: { mocks }, frameMs: 20 });
  await call.until("Orders desk.");
  call.press("1");
  await call.say("Use find_order");
  await call.until(/Result:.*lost/);
  call.socket.close();
  await call.inPhase("over");
  const { chatId, errors } = await call.state();
  expect(errors).toEqual([]);
  expect((await call.text()).match(/find_order|presses|mocked/g)).toEqual(["find_order", "find_order", "mocked"]);
  await expect.poll(() => isRunning(logOf(cwd)[0][0])).toBe(false);
  await ui.ask("saveChat", { chatId, name: "call", assertions: [{ transcript_contains: "lost" }] });
  expect(await runCli(["run", "--name", "call", "--trials", "1"], { cwd })).toMatchObject({ code: 0 });
});
