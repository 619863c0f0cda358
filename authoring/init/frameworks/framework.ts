import type { Language } from "./dependencies.ts";
import type { ProjectFolder } from "./project-folder.ts";

/** How to start and reach a project's agent. What could not be worked out is left undefined. */
export interface Server {
  type: string;
  start?: string;
  port?: number;
  /** The route, for a type whose `url` is not the server's base URL. */
  path?: string;
  /** The names of the agents that it serves. */
  agents?: string[];
  /** What the user should check. It applies only if the config gets this `type`. */
  advice?: string[];
}

export interface Framework {
  name: string;
  /** A project that depends on one of these packages uses the framework. */
  packages: Partial<Record<Language, string[]>>;
  /** So does a project that has this file. */
  configFile?: string;
  server(folder: ProjectFolder, language: Language): Server;
}
