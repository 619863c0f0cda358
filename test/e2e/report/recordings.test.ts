import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { deleteRun, withApi } from "../../../client/runs/history.ts";
import { regradeRun } from "../../../client/runs/rerun.ts";
import { servePages } from "../../../client/runs/view.ts";
import { belowRun, recordingPath, trialUrl } from "../../../core/types/links.ts";
import { encodeMulaw } from "../../../core/voice/audio/mulaw.ts";
import { startToneAudio, tonesToText } from "../../fakes/audio.ts";
import { startMediaAgent } from "../../fakes/media-agent.ts";
import { DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { runCli } from "../../support/cli.ts";
import { onBothHosts, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const LONG_ENOUGH = 60_000;

function channelsOf(wav: ArrayBuffer) {
  const samples = new Int16Array(wav, 44);
  return [0, 1].map((side) => tonesToText(encodeMulaw(samples.filter((_, at) => at % 2 === side))));
}

/** Loads the audio and seeks in it, which a browser can only do where ranges are served. */
async function durationIn(url: string) {
  const page = await openPage(url);
  await page.getByRole("heading", { name: "Conversation voice, as audio" }).waitFor();
  await page.waitForFunction(() => document.querySelector("audio").readyState > 0);
  return page.locator("audio").evaluate(async (audio) => {
    audio.currentTime = 1;
    await new Promise((resolve) => audio.addEventListener("seeked", resolve));
    return { seconds: audio.duration, at: audio.currentTime };
  });
}

onBothHosts("the recording of a call", (host) => {
  const servers = [];
  const call = {};
  const wav = () => withApi(call.options, (api) => api.recording(call.run.run_id, call.trial.conversation_id));

  beforeAll(async () => {
    const agent = await startMediaAgent({ onWords: (line, words) => line.say(`Got ${words}`) });
    const audio = await startToneAudio();
    servers.push(agent, audio);
    const model = { model: "m", base_url: audio.url };
    const cwd = makeProject({
      "tableread.yaml": JSON.stringify({
        agents: { bot: { type: "media-stream", url: agent.url, pause_ms: 700, greeting_wait_ms: 0 } },
        models: { speech: { ...model, voice: "alloy" }, transcription: model },
      }),
      "scenarios/a.yaml": "scenario: a\nscript: [Hello, Bye]\nassertions: [{ transcript_contains: Got Bye }]",
    });
    call.options = { cwd, env: {}, ...host.connection() };
    call.run = await play(cwd, call.options);
    [call.trial] = call.run.scenarios[0].trials;
    expect(call.trial.error).toBeNull();
    const viewer = host.url ? undefined : await servePages({ ...call.options, report: console.error });
    if (viewer) servers.push(viewer);
    call.page = viewer?.run ?? call.run.run_url;
    call.url = belowRun(call.page, recordingPath(call.trial.conversation_id));
  }, LONG_ENOUGH);
  afterAll(() => Promise.all(servers.map((server) => server.close())));

  test("has the caller on the left and the agent on the right, and stays out of the result", async () => {
    const file = await wav();
    expect(call.trial).toMatchObject({
      status: "passed",
      recording: { seconds: (file.byteLength - 44) / 32_000, truncated: false },
    });
    expect(channelsOf(file)).toEqual(["HelloBye", "Got HelloGot Bye"]);
    expect(JSON.stringify(call.run).length).toBeLessThan(8000);
  });

  test("is served below the run's page, whole or in part", async () => {
    const file = Buffer.from(await wav());
    for (const method of ["GET", "HEAD"]) {
      const whole = await fetch(call.url, { method });
      expect(Object.fromEntries(whole.headers)).toMatchObject({
        "content-type": "audio/wav",
        "content-length": `${file.length}`,
        "accept-ranges": "bytes",
        "cache-control": "no-store",
      });
      expect(file.equals(await whole.bytes())).toBe(method === "GET");
    }
    const part = await fetch(call.url, { headers: { range: "bytes=41-40000" } });
    expect([part.status, part.headers.get("content-range")]).toEqual([206, `bytes 41-40000/${file.length}`]);
    expect(file.subarray(41, 40_001).equals(await part.bytes())).toBe(true);
    expect((await fetch(belowRun(call.page, recordingPath("another")))).status).toBe(404);
  });

  inBrowser("in a browser", () => {
    const played = (trial) => ({ seconds: expect.closeTo(trial.recording.seconds, 2), at: 1 });

    test("plays on the trial's page", async () => {
      expect(await durationIn(trialUrl(call.page, 0, 0))).toEqual(played(call.trial));
    });

    test("plays in the offline file", async () => {
      const { cwd, project } = call.options;
      const env = { TABLEREAD_API_URL: host.url, TABLEREAD_API_TOKEN: host.token };
      const flags = ["--html", "report.html", "--json", "report.json", ...(project ? ["--project", project] : [])];
      expect(await runCli(["run", ...flags], { cwd, env })).toMatchObject({ code: 0 });
      const [trial] = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8")).scenarios[0].trials;
      expect(await durationIn(`${pathToFileURL(join(cwd, "report.html"))}#s-0-t-0`)).toEqual(played(trial));
    });
  });

  test("is not claimed by a regrade, and goes with its run", async () => {
    const [regraded] = (await regradeRun(call.options, call.run.run_id)).scenarios[0].trials;
    expect(regraded).toMatchObject({ status: "passed", medium: "audio", conversation_id: call.trial.conversation_id });
    expect(regraded.recording).toBeUndefined();
    await deleteRun(call.options, call.run.run_id);
    await expect(wav()).rejects.toThrow("There is no such run.");
    expect((await fetch(call.url)).status).toBe(404);
  });
});

inBrowser("a call with dead air and an agent that talks on", () => {
  test(
    "is sought from a turn, a check and the keyboard, served and offline",
    async () => {
      // Each character lasts 50 ms.
      const answers = { "Hours?": "We open at nine, the code is secret okay", "Price?": "Ten" };
      const onWords = (line, words) => [
        line.pause(words === "Price?" ? 1500 : 100),
        line.say(answers[words] ?? "Go on"),
      ];
      const [agent, audio] = await Promise.all([serving(startMediaAgent({ onWords })), serving(startToneAudio())]);
      const model = { model: "m", base_url: audio.url };
      const script = [
        "Hours?",
        { caller: "Wait, stop, I have another question", interrupt: { after_ms: 500 } },
        { caller: "Price?", expect: { contains: "Twenty" } },
      ];
      const cwd = makeProject({
        "tableread.yaml": JSON.stringify({
          agents: { bot: { type: "media-stream", url: agent.url, pause_ms: 700, greeting_wait_ms: 0 } },
          models: { speech: { ...model, voice: "alloy" }, transcription: model },
          gate: { max_trials: 1 },
        }),
        "scenarios/a.yaml": JSON.stringify({ scenario: "a", script }),
      });
      await runCli(["run", "--html", "report.html", "--json", "report.json"], { cwd });
      const { turns } = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8")).scenarios[0].trials[0];
      const viewer = await serving(servePages({ cwd, env: {}, report: console.error }));

      for (const url of [trialUrl(viewer.run, 0, 0), `${pathToFileURL(join(cwd, "report.html"))}#s-0-t-0`]) {
        const page = await openPage(url, { ...PHONE, ...DARK });
        const player = page.locator("audio");
        const turn = (number: number) => page.locator(`.chat [data-turn='${number}']`);
        async function expectAt(number: number) {
          await turn(number).and(page.locator(".heard")).waitFor();
          const seconds = await player.evaluate((one) => one.currentTime);
          expect(seconds).toBeCloseTo(turns[number - 1].recording_start_ms / 1000, 2);
        }
        expect(await turn(1).locator(".talked-over").innerText()).toContain("the code is secret");
        await turn(2).getByText("Go on").click();
        await expectAt(2);
        await turn(3).locator(".check").click();
        await expectAt(3);
        await turn(1).getByText("Hours?").click();
        await expectAt(1);
        await page.keyboard.press("f");
        await expectAt(3);
        await expectAccessible(page);

        await turn(3).getByRole("button", { name: "answer at" }).press("Enter");
        await page.waitForFunction(() => document.querySelector("audio").played.length > 0);
        expect(await player.evaluate((one) => one.played.start(0))).toBeCloseTo(turns[2].recording_answer_ms / 1000, 2);
      }
    },
    2 * LONG_ENOUGH,
  );
});
