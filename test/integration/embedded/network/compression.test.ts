import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../../../core/util/limits.ts";
import { chatEvents } from "../../../fakes/model-answers.ts";
import { httpConfig, manyScenarios, modelConfig, play, serving } from "../../../support/hosts.ts";
import { makeProject } from "../../../support/project.ts";
import { listen } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const worker = await startWorkerd();
afterAll(worker.close);

const files = (config) => ({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) });

const WAYS = {
  "the embedded host": (config) => play(files(config)),
  "the relay": (config) => play(makeProject(files(config)), { apiUrl: worker.url, apiToken: async () => worker.token }),
  // A run that is started without a client has no relay.
  async workerd(config) {
    const headers = { authorization: `Bearer ${worker.token}`, prefer: "wait" };
    const body = JSON.stringify({ files: files(config) });
    return (await fetch(`${worker.url}/v1/test-runs`, { method: "POST", headers, body })).json();
  },
};

describe.each(Object.entries(WAYS))("on %s", (_, run) => {
  async function trialWith(encoding, body, status = 200) {
    const headers = { "content-type": "application/json", "content-encoding": encoding };
    const { url } = await serving(listen((_, response) => response.writeHead(status, headers).end(body)));
    return (await run(httpConfig(url))).scenarios[0].trials[0];
  }

  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["br", brotliCompressSync],
  ])("a %s answer is read", async (encoding, compress) => {
    expect(await trialWith(encoding, compress('{"reply":"ok"}'))).toMatchObject({ status: "passed" });
  });

  test("a compressed error is quoted as text", async () => {
    expect(JSON.stringify(await trialWith("gzip", gzipSync("out of kayaks"), 500))).toContain("out of kayaks");
  });

  test("the size limit counts decompressed bytes", async () => {
    const trial = await trialWith("gzip", gzipSync(JSON.stringify({ reply: "ok".repeat(LIMITS.answerBytes) })));
    expect([trial.status, JSON.stringify(trial)]).toEqual(["failed", expect.stringContaining("larger than the limit")]);
  });

  test("a compressed stream is read as it arrives", async () => {
    const { url } = await serving(
      listen((_, response) => {
        const gzip = createGzip();
        gzip.pipe(response.writeHead(200, { "content-type": "text/event-stream", "content-encoding": "gzip" }));
        // The response never ends, so only a reader that decompresses on the way sees its last event.
        for (const event of chatEvents({ text: "ok" }, {})) {
          gzip.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
          gzip.flush();
        }
      }),
    );
    expect((await run(modelConfig(url, { stream: true, timeout_seconds: 10 }))).verdict).toBe("passed");
  });
});
