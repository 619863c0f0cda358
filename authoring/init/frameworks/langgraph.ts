import * as z from "zod";
import { findScript, pythonCommand } from "./commands.ts";
import type { Framework } from "./framework.ts";
import { httpServer } from "./own-server.ts";

const CONFIG_FILE = "langgraph.json";
const NO_BROWSER = "--no-browser";
const config = z.object({ graphs: z.record(z.string(), z.unknown()) });

export const langGraph: Framework = {
  name: "LangGraph",
  packages: { javascript: ["@langchain/langgraph"], python: ["langgraph"] },
  configFile: CONFIG_FILE,
  server(folder, language) {
    if (!folder.has(CONFIG_FILE)) return httpServer(folder, language, /graph/i, `There is no ${CONFIG_FILE}`);
    const { graphs = {} } = folder.data(CONFIG_FILE, config) ?? {};
    const script = findScript(folder, /langgraph\S* dev\b[^&|;]*$/, NO_BROWSER);
    // The graphs decide the language, since a Python agent often has a JavaScript front end beside it.
    const usual = /\.py:/.test(JSON.stringify(graphs))
      ? pythonCommand(folder, `langgraph dev ${NO_BROWSER}`)
      : `npx @langchain/langgraph-cli dev ${NO_BROWSER}`;
    return {
      type: "langgraph",
      start: script?.start ?? usual,
      port: script?.port ?? 2024,
      agents: Object.keys(graphs),
    };
  },
};
