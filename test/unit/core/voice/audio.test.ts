import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../../../core/util/random.ts";
import { withLineEffects } from "../../../../core/voice/audio/effects.ts";
import { decodeMulaw, encodeMulaw, level, MULAW_SILENCE } from "../../../../core/voice/audio/mulaw.ts";
import { readWav, UnreadableWav, wavHeader, writeWav } from "../../../../core/voice/audio/wav.ts";
import { textToTones, tonesToText } from "../../../fakes/audio.ts";
import { sox, withAudioPrograms } from "../../../support/audio-programs.ts";

const PCM = "-t raw -r 8000 -c 1 -e signed -b 16 -";
const MULAW = "-t raw -r 8000 -c 1 -e mu-law -b 8 -";
const silence = (length) => new Uint8Array(length).fill(MULAW_SILENCE);
const sine = (hz) => new Int16Array(8000).map((_, n) => 16384 * Math.sin((2 * Math.PI * hz * n) / 8000));
const rms = (samples) => Math.hypot(...samples) / Math.sqrt(samples.length);

withAudioPrograms("against sox", ["sox"], () => {
  test("every 16-bit sample encodes to the same byte", () => {
    const samples = new Int16Array(65536).map((_, n) => n - 32768);
    const theirs = sox(`${PCM} ${MULAW}`, samples);
    const ours = encodeMulaw(samples);
    expect(samples.filter((_, n) => ours[n] !== theirs[n])).toEqual(new Int16Array());
  });

  test("every byte decodes to the same sample", () => {
    const bytes = new Uint8Array(256).map((_, n) => n);
    expect(decodeMulaw(bytes)).toEqual(new Int16Array(sox(`${MULAW} ${PCM}`, bytes).buffer));
  });

  test("sox reads a header of two channels", () => {
    const file = Buffer.concat([
      wavHeader({ channels: 2, samples: 2 }),
      new Uint8Array(Int16Array.of(1, -2, 3, -4).buffer),
    ]);
    expect([...new Int16Array(sox(`-t wav - ${PCM} remix 2`, file).buffer)]).toEqual([-2, -4]);
  });

  test.each([
    "-r 8000 -b 16",
    "-r 16000 -b 8",
    "-r 22050 -b 16",
    "-r 24000 -b 16",
    "-r 24000 -b 32 -e float",
    "-r 24000 -b 64 -e float",
    "-r 44100 -b 24 -c 2",
    "-r 48000 -b 32",
  ])("a streamed sweep with %s resamples to within 1%% of sox's", (format) => {
    const file = sox(`-n ${format} -t wav - synth 0.5 sine 100-3300 vol 0.7`);
    const theirs = new Int16Array(sox(`-t wav - ${PCM}`, file).buffer);
    const ours = readWav(file);
    expect(ours).toHaveLength(4000);
    expect(rms(ours.map((sample, n) => sample - theirs[n])) / rms(theirs)).toBeLessThan(0.01);
  });

  test.each([4300, 6000, 11000])("a tone of %i Hz does not fold back into the line's band", (hz) => {
    const heard = readWav(sox(`-n -r 24000 -b 16 -t wav - synth 0.5 sine ${hz} vol 0.7`));
    expect(rms(heard.subarray(100, -100))).toBeLessThan(16);
  });
});

describe("reading a WAV", () => {
  const file = Buffer.from(writeWav(Int16Array.of(5, -6, 7)));
  const changed = (at, value) =>
    Buffer.concat([file.subarray(0, at), new Uint8Array(Uint32Array.of(value).buffer), file.subarray(at + 4)]);
  const oddChunk = Buffer.from("LIST\x03\0\0\0abc\0");

  test.each(
    Object.entries({
      "a size of 0": changed(40, 0),
      "the largest size and half a sample": Buffer.concat([changed(40, 0xffffffff), Buffer.of(1)]),
      "chunks around the sound": Buffer.concat([file.subarray(0, 36), oddChunk, file.subarray(36), oddChunk]),
    }),
  )("takes %s", (_, bytes) => {
    expect([...readWav(bytes)]).toEqual([5, -6, 7]);
  });

  test.each([
    [/not a WAV/, Buffer.from("ID3 and so on")],
    [/incomplete/, file.subarray(0, 30)],
    [/not PCM \(format 85/, changed(20, 0x10055)],
    [/at 1 Hz/, changed(24, 1)],
  ])("refuses with %s", (message, bytes) => {
    expect(() => readWav(bytes)).toThrow(message);
  });

  test("a damaged file is read or refused, and nothing else", () => {
    const damage = fc.property(fc.nat(43), fc.nat(255), fc.nat(file.length), (at, byte, length) => {
      try {
        return readWav(file.with(at, byte).subarray(0, length)).length <= 12;
      } catch (error) {
        return error instanceof UnreadableWav;
      }
    });
    fc.assert(damage, { seed: 1, numRuns: 1000 });
  });
});

test("the level of silence is 0, and of a sine its peak over √2", () => {
  expect([level(silence(160)), level(silence(0))]).toEqual([0, 0]);
  expect(level(encodeMulaw(sine(440)))).toBeCloseTo(0.5 / Math.SQRT2, 2);
});

describe("line effects", () => {
  const through = (mulaw, style, seed = 1) => withLineEffects(mulaw, { style }, seededRandom(seed));

  test("other styles change nothing", () => {
    expect(through(textToTones("Hi"), ["terse"])).toEqual(textToTones("Hi"));
  });

  test("noise follows the seed", () => {
    const noise = through(silence(2000), "noisy");
    expect(level(noise)).toBeCloseTo(0.015, 2);
    expect(through(silence(2000), "noisy")).toEqual(noise);
    expect(through(silence(2000), "noisy", 2)).not.toEqual(noise);
  });

  test("a mumbler is quiet, and high sounds more so", () => {
    const kept = (hz) => level(through(encodeMulaw(sine(hz)), "mumbler")) / level(encodeMulaw(sine(hz)));
    expect(kept(200)).toBeCloseTo(0.5, 1);
    expect(kept(3000)).toBeLessThan(0.25);
  });

  test("the fake's tones survive them, wherever they start and stop", () => {
    const text = fc.string({ unit: "grapheme", maxLength: 6 });
    const survives = fc.property(text, fc.nat(500), fc.nat(3000), (said, lead, cut) => {
      const line = through(Buffer.concat([silence(lead), textToTones(said)]), ["noisy", "mumbler"], lead);
      expect(tonesToText(line)).toBe(said);
      expect(said.startsWith(tonesToText(line.subarray(0, cut)))).toBe(true);
    });
    fc.assert(survives, { seed: 1, numRuns: 40 });
  });
});
