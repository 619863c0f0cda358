import { basename, posix } from "node:path";
import { findScript, pythonCommand, shellWord } from "./commands.ts";
import type { Language } from "./dependencies.ts";
import type { Framework } from "./framework.ts";
import type { ProjectFolder } from "./project-folder.ts";

const AGENT_FILES = { javascript: "**/agent.{ts,mts,js,mjs,cjs}", python: "**/{agent.py,root_agent.yaml}" };

export const adk: Framework = {
  name: "Google ADK",
  packages: { javascript: ["@google/adk"], python: ["google-adk"] },
  server(folder, language) {
    const apps = findApps(folder, language);
    const parent = apps[0]?.parent ?? ".";
    const command = `api_server ${shellWord(parent)}`;
    const script = findScript(folder, /\badk\S* api_server\b/);
    const usual =
      language === "python" ? pythonCommand(folder, `adk ${command}`) : `npx @google/adk-devtools ${command}`;
    const agents = apps.filter((app) => app.parent === parent).map(({ name }) => name);
    return { type: "adk", start: script?.start ?? usual, port: script?.port ?? 8000, agents };
  },
};

/** ADK serves each folder that has a root agent under the folder's name, and is started on the folder above. */
function findApps(folder: ProjectFolder, language: Language): { name: string; parent: string }[] {
  const roots = folder.sources(AGENT_FILES[language]).filter(({ file, text }) => /root_?agent/i.test(file + text));
  return roots.map(({ file }) => {
    const { dir, name } = posix.parse(file);
    if (dir) return { name: posix.basename(dir), parent: posix.dirname(dir) };
    // Only the JavaScript server also serves a single file, under the file's name.
    return language === "python" ? { name: basename(folder.path), parent: ".." } : { name, parent: "." };
  });
}
