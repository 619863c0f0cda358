import { onTestFinished } from "vitest";
import { modelConfig } from "../../core/llm/config.ts";
import { startModel } from "../fakes/model.ts";

/** A fake model that lasts for one test, with a config and an `Io` that reach it. A list is answered in order. */
export async function modelForTest(respond, settings = {}, options = {}) {
  const model = await startModel(Array.isArray(respond) ? () => respond[model.requests.length - 1] : respond, options);
  onTestFinished(model.close);
  const stop = new AbortController();
  const io = { transport: { fetch }, now: Date.now, signal: stop.signal };
  const config = modelConfig.parse({ model: `model-${crypto.randomUUID()}`, base_url: model.url, ...settings });
  return { ...model, config, io, stop };
}
