// Keeps the MCP server and the workbench inside one project, and its secrets out of their answers.
import { isAbsolute } from "node:path";
import { Checkout } from "../../client/project/checkout.ts";
import { locateProject } from "../../client/project/locate.ts";
import { environmentOf } from "../../client/project/prepare.ts";
import type { HistoryOptions } from "../../client/runs/history.ts";
import { ClientError } from "../../client/types.ts";
import { UnreadableFile } from "../../core/config/files.ts";
import { SECRET_NAME } from "../../core/config/secrets/credentials.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { Secrets } from "../../core/util/secrets.ts";
import { ProjectConfig } from "./project-config.ts";

/** Fixes the config, and makes every path relative to the repository's root, as the paths in results are. */
export function workspaceOf(options: HistoryOptions): HistoryOptions {
  const { root, configFile } = locateProject(options);
  return { ...options, cwd: root, config: configFile };
}

/** Returns `path` unless it is absolute or goes up. Symbolic links are checked by the code that then opens the file. */
export function checkRelativePath(path: string): string {
  if (!isAbsolute(path) && !/(^|[\\/{,(|])\.\.($|[\\/},)|])|[{,][\\/]/.test(path)) return path;
  throw new ClientError(`"${path}" is outside the project. Give a path from the repository's root, without "..".`);
}

/** Returns `path` if it is a file that a scenario could name. The same command on the command line reads any file. */
export function checkProjectFile({ cwd }: HistoryOptions, path: string): string {
  try {
    if (new Checkout(cwd).read(checkRelativePath(path)) !== undefined) return path;
  } catch (error) {
    throw error instanceof UnreadableFile ? new ClientError(`${path} ${error.message}.`) : error;
  }
  throw new ClientError(`${path} does not exist.`);
}

/** Redacts `data`. It reads the config and `.env` each time, because either may change while the server runs. */
export function withoutSecrets<T>(workspace: HistoryOptions, data: T): T {
  let [redacted, environment] = [data, workspace.env];
  try {
    environment = environmentOf(locateProject(workspace), workspace.env);
    redacted = new ProjectConfig(workspace).redact(data);
  } catch (error) {
    // The diagnostics of a broken config are already redacted, and have to reach the client.
    if (!(error instanceof InvalidInput)) throw error;
  }
  const named = Object.entries(environment).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? value.trim() : [],
  );
  return new Secrets(named).redact(redacted);
}
