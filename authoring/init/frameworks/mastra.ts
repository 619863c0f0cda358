import { findScript, portInSource } from "./commands.ts";
import type { Framework } from "./framework.ts";

export const mastra: Framework = {
  name: "Mastra",
  packages: { javascript: ["@mastra/core", "mastra"] },
  server(folder) {
    const entry = folder.sources("**/mastra/index.{ts,mts,js,mjs}").find(({ text }) => text.includes("new Mastra"));
    const code = entry?.text.replace(/(?<=^|\s)(\/\/.*|\/\*[\s\S]*?\*\/)/g, "") ?? "";
    const script = findScript(folder, /\bmastra dev\b/);
    const port = portInSource(code.match(/\bserver\s*:\s*\{[^}]*/)?.[0]) ?? script?.port ?? 4111;
    return { type: "mastra", start: script?.start ?? "npx mastra dev", port, agents: registeredAgents(code) };
  },
};

/** The keys in `agents: { support, "front-desk": desk }`, up to any agent that is defined in place. */
function registeredAgents(code: string): string[] {
  const entries = code.match(/\bagents\s*[:=]\s*\{([^{}(]*)/)?.[1]?.split(",") ?? [];
  return entries.flatMap((entry) => entry.match(/^\s*["']?([\w$-]+)/)?.[1] ?? []);
}
