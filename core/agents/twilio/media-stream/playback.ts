import { BYTES_PER_MS, FRAME_BYTES, frameOf, trimmed } from "./frames.ts";

type Item = { mark: string } | { audio: Uint8Array; hasSound: boolean };

/** The carrier's buffer of the agent's audio and marks. It gives out one frame at a time, however fast it is filled. */
export class Playback {
  readonly #echo: (mark: string) => void;
  readonly #silenceLevel: number;
  #items: Item[] = [];
  #bytes = 0;

  constructor(silenceLevel: number, echo: (mark: string) => void) {
    this.#silenceLevel = silenceLevel;
    this.#echo = echo;
  }

  get bufferedMs(): number {
    return this.#bytes / BYTES_PER_MS;
  }

  get holdsSound(): boolean {
    return this.#items.some((item) => "audio" in item && item.hasSound);
  }

  add(audio: Uint8Array): void {
    if (audio.length === 0) return;
    this.#items.push({ audio, hasSound: trimmed(audio, this.#silenceLevel).length > 0 });
    this.#bytes += audio.length;
  }

  mark(name: string): void {
    if (this.#items.length === 0) this.#echo(name);
    else this.#items.push({ mark: name });
  }

  clear(): void {
    for (const item of this.#items) if ("mark" in item) this.#echo(item.mark);
    this.#items = [];
    this.#bytes = 0;
  }

  next(): Uint8Array {
    const frame = frameOf();
    let filled = 0;
    for (let item = this.#items[0]; item; item = this.#items[0]) {
      if ("mark" in item) this.#echo(item.mark);
      else {
        const part = item.audio.subarray(0, FRAME_BYTES - filled);
        frame.set(part, filled);
        filled += part.length;
        item.audio = item.audio.subarray(part.length);
        if (item.audio.length > 0) break;
      }
      this.#items.shift();
    }
    this.#bytes -= filled;
    return frame;
  }
}
