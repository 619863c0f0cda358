import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { decodeMulaw } from "../../../core/voice/audio/mulaw.ts";
import { joinSamples, level } from "../../../core/voice/audio/samples.ts";
import { writeWav } from "../../../core/voice/audio/wav.ts";
import { browserWithMicrophone, DARK, expectAccessible, inBrowser, openPage, PHONE } from "../../support/browser.ts";
import { phoneProject, spoken, wordsIn } from "../../support/calls-by-microphone.ts";
import { runCli } from "../../support/cli.ts";
import { makeProject } from "../../support/project.ts";
import { button, expectText, launchUi } from "../../support/workbench.ts";

const CALL = "Call with the microphone";
const ALLOWED = { permissions: ["microphone"] };
const RATE = 48_000;
/** The microphone says this again and again, so a busy machine may lose some of it. */
const RECORDING = joinSamples([new Int16Array(1.5 * RATE), spoken("My order", RATE), new Int16Array(1.5 * RATE)]);

async function atThePhone(options, recording = RECORDING) {
  const project = await phoneProject();
  const ui = await launchUi(project.cwd);
  const file = join(makeProject({ "voice.wav": writeWav(recording, RATE) }), "voice.wav");
  const page = await openPage(ui.at("/chat"), options, await browserWithMicrophone(file));
  await button(page, CALL).waitFor();
  return { ...project, ui, page, log: page.getByRole("log"), status: page.getByRole("status") };
}

/** Keeps what the page plays, and the microphones that it opens. */
function watchDevices() {
  Object.assign(window, { played: [], microphones: [] });
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (target) {
    if (this.mediaStream) microphones.push(...this.mediaStream.getTracks());
    if (target instanceof AudioDestinationNode) {
      window.speakerRate = this.context.sampleRate;
      window.tap = this.context.createScriptProcessor(16_384, 1, 1);
      tap.onaudioprocess = ({ inputBuffer }) =>
        played.push(...Int16Array.from(inputBuffer.getChannelData(0), (sample) => sample * 32_767));
      connect.call(connect.call(this, tap), target);
    }
    return connect.call(this, target);
  };
}

inBrowser("a call with the microphone", () => {
  test("the agent is heard and transcribed, and the saved scenario passes", async () => {
    const { cwd, agent, page, log, status, read } = await atThePhone(ALLOWED);
    await page.evaluate(watchDevices);
    expect(agent.calls).toEqual([]);
    await button(page, CALL).click();
    await expectText(status, "On the call.");
    await expectText(log, /My order[\s\S]*find_order[\s\S]*Agent\s+\S+ ZX-4471/);
    async function newlyPlayed() {
      // As text, since Playwright takes seconds over a long list, and the agent runs in this process.
      const [samples, rate] = await page.evaluate("[played.splice(0).join(), speakerRate]");
      return wordsIn(Int16Array.from(samples.split(",")), rate);
    }
    let heard = "";
    await expect.poll(async () => (heard += await newlyPlayed())).toContain("ZX-4471");

    await button(page, "Mute").click();
    const [{ events }] = agent.calls;
    const framesOfRecording = (RECORDING.length / RATE) * 50;
    const lastFrames = () => events.flatMap(({ media }) => media?.payload ?? []).slice(-framesOfRecording);
    const loudest = () => Math.max(...lastFrames().map((frame) => level(decodeMulaw(Buffer.from(frame, "base64")))));
    await expect.poll(loudest).toBe(0);
    await expect.poll(() => log.innerText()).not.toContain("…");
    await button(page, "7").click();
    await button(page, "Hash").click();
    await expectText(log, "Got 7#");
    await button(page, "Hang up").click();
    await expectText(status, "The call is over.");
    expect(events.at(-1).event).toBe("stop");
    expect(await page.evaluate("microphones.map((track) => track.readyState)")).toEqual(["ended"]);

    await button(page, "Save as scenario").click();
    await page.getByLabel("Name").fill("By phone");
    await button(page, "Save").click();
    await expectText(page.getByRole("dialog"), "Saved by_phone");
    const { script, assertions } = parse(read("scenarios/by_phone.yaml"));
    expect(script).toContainEqual(expect.objectContaining({ caller: expect.stringContaining("My order") }));
    expect(script.at(-1)).toEqual({ dtmf: "7#" });
    expect(assertions).toContainEqual({ transcript_contains: "ZX-4471" });
    expect(await runCli(["run", "--trials", "1", "--fail-on-any"], { cwd })).toMatchObject({ code: 0 });
  });

  test("the keyboard alone makes a call on a phone in dark mode, and a reload hangs up", async () => {
    const { agent, page, log, status } = await atThePhone({ ...ALLOWED, ...PHONE, ...DARK }, new Int16Array(RATE));
    await expectAccessible(page);
    await button(page, CALL).press("Enter");
    await expectText(log, "Desk.");
    expect(await page.evaluate("document.activeElement.textContent")).toBe("Hang up");
    await page.keyboard.type("m5*#");
    await expectText(log, "Got 5*#");
    expect(await button(page, "Mute").getAttribute("aria-pressed")).toBe("true");
    await expectAccessible(page);

    await page.reload();
    await agent.calls[0].closed;
    await expectText(status, "The call is over.");
    await expectText(log, "Got 5*#");
    expect(agent.calls).toHaveLength(1);
  });

  test("without a microphone nothing is dialled, and losing it hangs up", async () => {
    const { ui, agent, page, status } = await atThePhone({});
    await button(page, CALL).click();
    await expectText(page.getByRole("alert"), "This page may not use the microphone");
    // Chromium cannot be told to have none.
    await page.evaluate(() => {
      navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", "NotFoundError"));
    });
    await button(page, CALL).click();
    await expectText(page.getByRole("alert"), "found no microphone");
    expect((await ui.ask("chatState")).body).toBeNull();
    expect(agent.calls).toEqual([]);

    await page.context().grantPermissions(ALLOWED.permissions);
    await page.reload();
    await button(page, CALL).click();
    await expectText(status, "On the call.");
    await page.context().clearPermissions();
    await expectText(page.getByRole("alert"), "so the call was hung up");
    await agent.calls[0].closed;
  });
});
