import type { Context } from "hono";
import { wavHeader } from "../../core/voice/audio/wav.ts";
import type { Host } from "../host.ts";
import { checkedRunId } from "../run/id.ts";
import { CHANNELS } from "../runner/recorder.ts";

export const RECORDING_ROUTE = "/:id/recordings/:conversation";
const SAMPLE_BYTES = 2;

/** `until` is the first byte that is left out. */
interface ByteRange {
  from: number;
  until: number;
}

/** Parses a Range header. Anything but one well-formed range is ignored, as HTTP allows. */
function rangeOf(header: string | undefined, size: number): ByteRange | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/i.exec(header ?? "") ?? [];
  if (!first) return last ? { from: Math.max(0, size - Number(last)), until: size } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { from: Number(first), until: last ? Math.min(size, Number(last) + 1) : size };
}

/** Streams a range. `read` gives some bytes from an offset, and is called only when the reader wants more. */
function streamOf({ from, until }: ByteRange, read: (at: number) => Promise<Uint8Array>): ReadableStream<Uint8Array> {
  let at = from;
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const bytes = (await read(at)).subarray(0, until - at);
        if (bytes.length === 0) throw new Error("a recording is shorter than its Run said");
        at += bytes.length;
        controller.enqueue(bytes);
        if (at === until) controller.close();
      },
    },
    { highWaterMark: 0 },
  );
}

/** Answers `RECORDING_ROUTE` with a 16-bit WAV, the caller on the left and the agent on the right. */
export async function serveRecording(host: Host, context: Context): Promise<Response> {
  const run = host.run(checkedRunId(context.req.param("id")));
  const conversation = context.req.param("conversation") ?? "";
  const recording = await run.findAudio(conversation);
  const header = wavHeader({ channels: CHANNELS, samples: recording.size / CHANNELS });
  const size = header.length + recording.size * SAMPLE_BYTES;
  const asked = rangeOf(context.req.header("Range"), size);
  const range = asked ?? { from: 0, until: size };
  const length = range.until - range.from;
  if (length <= 0) return context.body(null, 416, { "Content-Range": `bytes */${size}` });

  const status = asked ? 206 : 200;
  const headers = {
    "Content-Type": "audio/wav",
    "Content-Length": String(length),
    "Content-Disposition": `inline; filename="${encodeURIComponent(conversation)}.wav"`,
    "Accept-Ranges": "bytes",
    ...(asked && { "Content-Range": `bytes ${range.from}-${range.until - 1}/${size}` }),
  };
  if (context.req.method === "HEAD") return context.body(null, status, headers);
  const body = streamOf(range, async (at) => {
    if (at < header.length) return header.subarray(at);
    const offset = at - header.length;
    return (await run.readAudio(recording.trial, Math.floor(offset / SAMPLE_BYTES))).subarray(offset % SAMPLE_BYTES);
  });
  return context.body(host.ofLength?.(body, length) ?? body, status, headers);
}
