import type { Framework } from "./framework.ts";
import { findOwnServer } from "./own-server.ts";

export const aiSdk: Framework = {
  name: "the AI SDK",
  packages: { javascript: ["ai"] },
  server(folder, language) {
    const server = findOwnServer(folder, language, /UIMessageStream|AgentUIStream/);
    const advice = "Check that `url` is the route that `useChat` posts to. For any other route, use `type: http`.";
    return { ...server, type: "ai-sdk", path: server.path ?? "/api/chat", advice: [advice] };
  },
};
