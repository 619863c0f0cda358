// How to start each framework's own server on the agents in ./servers/, and a model for those agents to call.
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { startGemini } from "../fakes/gemini.ts";
import { startModel } from "../fakes/model.ts";
import { makeProject, REPOSITORY } from "../support/project.ts";
import { freePort } from "../support/server.ts";

/** Pass this to `installPackages` before starting a server. */
export const SERVERS_FOLDER = "test/frameworks/servers";

const OPENAI = {
  startModel,
  modelEnv: (url) => ({ OPENAI_BASE_URL: url, OPENAI_API_KEY: "test-key" }),
};

export const SERVERS = {
  langgraph: {
    ...OPENAI,
    command: (port) => `node_modules/.bin/langgraphjs dev --no-browser --no-reload --host 127.0.0.1 --port ${port}`,
    ready: "/ok",
    env: { LANGGRAPH_CLI_NO_ANALYTICS: "1", LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" },
  },
  adk: {
    startModel: startGemini,
    modelEnv: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "test-key" }),
    command: (port) =>
      `node_modules/.bin/adk api_server agents --host 127.0.0.1 --port ${port} --compile false --bundle false`,
    ready: "/list-apps",
    env: { METADATA_SERVER_DETECTION: "none", GOOGLE_GENAI_USE_VERTEXAI: "false" },
  },
  mastra: {
    ...OPENAI,
    command: (port) => `PORT=${port} node server.js`,
    ready: "/api/agents",
    env: {
      MASTRA_HOST: "127.0.0.1",
      MASTRA_TELEMETRY_DISABLED: "1",
      MASTRA_OFFLINE: "1",
      MASTRA_AUTO_REFRESH_PROVIDERS: "false",
    },
  },
};

/**
 * An agent's config, whose `start` runs the server on a free port and against the model at `modelUrl`. The server runs
 * in a copy of its folder, because it may write there.
 */
export async function serverAgent(type: keyof typeof SERVERS, modelUrl: string) {
  const { command, ready, env, modelEnv } = SERVERS[type];
  const packages = join(REPOSITORY, SERVERS_FOLDER);
  const cwd = makeProject();
  cpSync(join(packages, type), cwd, { recursive: true });
  for (const name of ["package.json", "node_modules"]) symlinkSync(join(packages, name), join(cwd, name));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const start = { command: command(port), ready: url + ready, cwd, env: { ...env, ...modelEnv(modelUrl) } };
  return { type, url, start: { ...start, timeout_seconds: 240 } };
}
