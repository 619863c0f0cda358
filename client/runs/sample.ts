// A run of one turn against a stand-in agent. It is a real run, so it calls the models from where the suite's runs do,
// with the key that they get there, and on a Worker it needs the token, the storage and the relay.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ScalarTag, stringify } from "yaml";
import type { TrialResult } from "../../core/types/trial.ts";
import { YamlScalar } from "../../core/util/field-schemas.ts";
import { listenOnLoopback } from "../../embedded/network/listen.ts";
import { Api } from "../api.ts";
import { workerEndpoint } from "../endpoint.ts";
import { ClientError, type Connection, type Environment } from "../types.ts";
import { runSuite } from "./start.ts";

/** Keeps these runs out of the team's own history. */
export const SAMPLE_PROJECT = "tableread-doctor";
export const SAMPLE_QUESTION = "When do you open on Saturdays?";
const SAMPLE_REPLY = "We open at nine on Saturdays.";

/** Writes a scalar of the user's config as it was spelt, so that the model `4.10` does not become `4.1`. */
const AS_WRITTEN: ScalarTag = {
  tag: "!written",
  default: true,
  identify: (value) => value instanceof YamlScalar,
  resolve: (text) => text,
  stringify: ({ value }) => (value as YamlScalar).spelling,
};

export interface SampleHost extends Pick<Connection, "apiUrl" | "apiToken"> {
  env: Environment;
  signal: AbortSignal;
}

/** Plays one trial of `scenario`, with `models` as the config's. It leaves no run behind. */
export async function playSample(scenario: object, models: object, host: SampleHost): Promise<TrialResult> {
  const { signal, env, apiUrl, apiToken } = host;
  const agent = createServer((_, response) => response.setHeader("content-type", "text/plain").end(SAMPLE_REPLY));
  const cwd = mkdtempSync(join(tmpdir(), "tableread-doctor-"));
  try {
    const agents = { sample: { type: "http", url: await listenOnLoopback(agent) } };
    writeFileSync(join(cwd, "tableread.yaml"), stringify({ agents, models }, { customTags: [AS_WRITTEN] }));
    writeFileSync(join(cwd, "sample.yaml"), stringify({ scenario: "sample", ...scenario }));
    const once = { paths: ["sample.yaml"], failOnAny: true, writeBaseline: false, topUp: false, revision: "sample" };
    const result = await runSuite({ cwd, env, apiUrl, apiToken, project: SAMPLE_PROJECT, ...once }, { signal });
    if (apiUrl) await new Api(workerEndpoint(apiUrl, apiToken)).delete(result.run_id);
    signal.throwIfAborted();
    const trial = result.scenarios[0]?.trials.at(-1);
    if (!trial) throw new ClientError(`The run played nothing. ${result.notes.join(" ")}`);
    return trial;
  } finally {
    agent.close().closeAllConnections();
    rmSync(cwd, { recursive: true, force: true });
  }
}
