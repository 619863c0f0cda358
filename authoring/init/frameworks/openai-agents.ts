import type { Framework } from "./framework.ts";
import { httpServer } from "./own-server.ts";

export const openAiAgents: Framework = {
  name: "OpenAI Agents",
  packages: { javascript: ["@openai/agents"], python: ["openai-agents"] },
  server: (folder, language) =>
    httpServer(folder, language, /@openai\/agents|^from agents\b/m, "OpenAI Agents has no server of its own"),
};
