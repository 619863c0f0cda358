// A server that the project wrote itself, for a framework that brings none.
import { findScript, portInSource, pythonCommand, shellWord } from "./commands.ts";
import type { Language } from "./dependencies.ts";
import type { Server } from "./framework.ts";
import type { ProjectFolder } from "./project-folder.ts";

const SOURCES = { javascript: "**/*.{js,mjs,cjs,ts,mts}", python: "**/*.py" };

/** Files whose path is their route: in Next.js's two routers, SvelteKit and Nuxt. */
const ROUTE_FILES = [
  /^(?:src\/)?app(\/.+)\/route\.\w+$/,
  /^(?:src\/)?pages(\/api\/.+?)(?:\/index)?\.\w+$/,
  /^src\/routes(\/.+)\/\+server\.\w+$/,
  /^server(\/api\/.+?)(?:\/index)?(?:\.post)?\.\w+$/,
];
/** A route in code, as in Express, Hono, FastAPI and Flask. */
const ROUTE_CALL = /\.(?:post\(\s*["'`](\/[^"'`]*)["'`]|route\(\s*["'](\/[^"']*)["'].*POST)/g;

const PYTHON_SERVERS = [
  { app: /^(\w+)(?:: \w+)? *= *FastAPI\(/m, command: (app: string) => `uvicorn ${app}`, port: 8000 },
  { app: /^(\w+)(?:: \w+)? *= *Flask\(/m, command: (app: string) => `flask --app ${app} run`, port: 5000 },
];

type Sources = ReturnType<ProjectFolder["sources"]>;

/**
 * Finds the command, the port and the chat route. A route whose file matches `usesAgent` is preferred, and then one
 * with "chat" in its path. `path` is undefined if the project has neither.
 */
export function findOwnServer(folder: ProjectFolder, language: Language, usesAgent: RegExp): Omit<Server, "type"> {
  const sources = folder.sources(SOURCES[language]);
  const routes = sources.flatMap((source) => {
    const score = (path: string) => (usesAgent.test(source.text) ? 2 : 0) + (/chat/i.test(path) ? 1 : 0);
    return routesOf(source).map((path) => ({ path, score: score(path), text: source.text }));
  });
  const [route] = routes.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  if (language === "python") return { ...pythonServer(folder, sources), path: route?.path };
  const script = findScript(folder);
  const entry = sources.find(({ file }) => script?.text.split(/\s+(?:\.\/)?/).includes(file));
  const usualPort = /\bvite\b/.test(script?.text ?? "") ? 5173 : 3000;
  const port = script?.port ?? portInSource(entry?.text ?? route?.text) ?? usualPort;
  return { start: script?.start, port, path: route?.path };
}

/** An `http` agent, whose request and response only the user knows. */
export function httpServer(folder: ProjectFolder, language: Language, usesAgent: RegExp, why: string): Server {
  const server = findOwnServer(folder, language, usesAgent);
  const advice = `${why}, so the agent's type is http. Check that \`url\` is your chat route. Tableread posts { conversation_id, message, messages } and reads { reply }: for other fields, set \`request\` and \`response\`.`;
  return { ...server, type: "http", path: server.path ?? "/chat", advice: [advice] };
}

/** Leaves out routes with a parameter, since its value is not known. */
function routesOf({ file, text }: Sources[number]): string[] {
  // A folder in parentheses groups routes, and is no part of their paths.
  const byFile = ROUTE_FILES.flatMap((pattern) => file.match(pattern)?.[1]?.replace(/\/\([^/]*\)/g, "") ?? []);
  const inCode = Array.from(text.matchAll(ROUTE_CALL), ([, posted, routed]) => posted ?? routed ?? "");
  return (byFile.length > 0 ? byFile : inCode).filter((path) => !/[[{<:*]/.test(path));
}

function pythonServer(folder: ProjectFolder, sources: Sources): Pick<Server, "start" | "port"> {
  for (const { file, text } of sources) {
    for (const { app, command, port } of PYTHON_SERVERS) {
      const variable = text.match(app)?.[1];
      if (!variable) continue;
      const module = file.replace(/\.py$/, "").replaceAll("/", ".");
      return { start: pythonCommand(folder, command(shellWord(`${module}:${variable}`))), port };
    }
  }
  return {};
}
