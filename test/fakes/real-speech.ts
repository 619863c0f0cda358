import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { writeWav } from "../../core/voice/audio/wav.ts";
import { startAudioEndpoints } from "./audio-endpoints.ts";

const MODEL = "/usr/share/pocketsphinx/model/en-us";
const DICTIONARY = `${MODEL}/cmudict-en-us.dict`;
const WORDS_A_MINUTE = 140;

export const REAL_SPEECH_NEEDS = ["espeak-ng", "pocketsphinx_batch", "sox", DICTIONARY];

const run = promisify(execFile);

/**
 * espeak-ng and pocketsphinx behind OpenAI's audio endpoints. With an open vocabulary, pocketsphinx cannot recognise a
 * synthetic voice at telephone quality, so it is limited to `grammar`: a JSGF rule such as `(yes | no) please`.
 */
export async function startRealSpeech(grammar: string) {
  const folder = await mkdtemp(join(tmpdir(), "tableread-speech-"));
  const words = new Set(grammar.match(/[a-z']+/g));
  const entries = (await readFile(DICTIONARY, "utf8")).split("\n").filter((line) => words.has(line.split(/[ (]/)[0]));
  await writeFile(join(folder, "words"), `${entries.join("\n")}\n`);
  await writeFile(join(folder, "grammar"), `#JSGF V1.0;\ngrammar call;\npublic <turn> = ${grammar};\n`);

  async function speak(text: string, speed: number) {
    const args = ["--stdout", "-v", "en-us+klatt", "-s", String(Math.round(WORDS_A_MINUTE * speed)), "--", text];
    return (await run("espeak-ng", args, { encoding: "buffer", maxBuffer: 2 ** 25 })).stdout;
  }

  async function hear(samples: Int16Array) {
    const id = crypto.randomUUID();
    await writeFile(join(folder, `${id}.wav`), writeWav(samples));
    await writeFile(join(folder, `${id}.list`), `${id}\n`);
    // The acoustic model is for 16 kHz.
    await run("sox", ["-R", `${id}.wav`, "-r", "16000", `${id}.raw`, "pad", "0.2", "0.2"], { cwd: folder });
    // The batch program adapts to a voice before it decodes, which the continuous one does only afterwards.
    const files = `-adcin yes -cepdir . -cepext .raw -ctl ${id}.list -hyp ${id}.txt`;
    await run("pocketsphinx_batch", `${files} -hmm ${MODEL}/en-us -dict words -jsgf grammar`.split(" "), {
      cwd: folder,
    });
    return (await readFile(join(folder, `${id}.txt`), "utf8")).split("(")[0].trim();
  }

  const server = await startAudioEndpoints({ speak, hear });
  async function close() {
    await server.close();
    await rm(folder, { recursive: true, force: true });
  }
  return { ...server, speak, hear, close };
}
