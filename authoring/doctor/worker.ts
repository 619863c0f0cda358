import { Api } from "../../client/api.ts";
import { workerEndpoint } from "../../client/endpoint.ts";
import { playSample, SAMPLE_PROJECT, SAMPLE_QUESTION, type SampleHost } from "../../client/runs/sample.ts";
import { shownUrl } from "../../core/net/http.ts";
import { failed, failuresOf, type Outcome, ok, skipped } from "./finding.ts";

/** Checks that the Worker accepts the token, and then that it can play a run. */
export async function checkWorker(host: SampleHost): Promise<Outcome[]> {
  const { apiUrl, apiToken, signal } = host;
  if (!apiUrl) return [skipped("None is set, so runs are played on this machine.")];
  let remedy = "Set TABLEREAD_API_URL to the Worker's origin, and TABLEREAD_API_TOKEN to its secret of that name.";
  try {
    await new Api({ ...workerEndpoint(apiUrl, apiToken), attempts: 2 }).list({ project: SAMPLE_PROJECT, limit: 1 });
    remedy = "Deploy this version of the Worker with `npm run deploy`, and read its log with `wrangler tail`.";
    const { error } = await playSample({ script: [SAMPLE_QUESTION], assertions: "none" }, {}, host);
    return [error ? failed(error.message, remedy) : ok(`${shownUrl(apiUrl)} accepted the token, and played a run.`)];
  } catch (error) {
    signal.throwIfAborted();
    return failuresOf(error, remedy);
  }
}
