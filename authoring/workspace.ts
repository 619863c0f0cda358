import { isAbsolute } from "node:path";
import { Checkout } from "../client/checkout.ts";
import { ClientError } from "../client/client-error.ts";
import type { HistoryOptions } from "../client/history.ts";
import { locateProject } from "../client/locate.ts";
import { environmentOf } from "../client/prepare.ts";
import { UnreadableFile } from "../core/config/files.ts";
import { SECRET_NAME } from "../core/config/secrets/credentials.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { Secrets } from "../core/util/secrets.ts";
import { ProjectConfig } from "./project-config.ts";

/** The server keeps to one config, and every path starts at its repository's root, as those in results do. */
export function workspaceOf(options: HistoryOptions): HistoryOptions {
  const { root, configFile } = locateProject(options);
  return { ...options, cwd: root, config: configFile };
}

/** Links are followed, and refused, by whatever then reads or writes the file. */
export function withinProject(path: string): string {
  if (!isAbsolute(path) && !/(^|[\\/{,(|])\.\.($|[\\/},)|])|[{,][\\/]/.test(path)) return path;
  throw new ClientError(`"${path}" is outside the project. Give a path from the repository's root, without "..".`);
}

/** For what the command line would read from anywhere: it has to be a file that a scenario could name. */
export function projectFile({ cwd }: HistoryOptions, path: string): string {
  try {
    if (new Checkout(cwd).read(withinProject(path)) !== undefined) return path;
  } catch (error) {
    throw error instanceof UnreadableFile ? new ClientError(`${path} ${error.message}.`) : error;
  }
  throw new ClientError(`${path} does not exist.`);
}

/** Reads the config and `.env` afresh, since either may have changed while the server ran. */
export function withoutSecrets<T>(workspace: HistoryOptions, data: T): T {
  let [hidden, environment] = [data, workspace.env];
  try {
    environment = environmentOf(locateProject(workspace), workspace.env);
    hidden = new ProjectConfig(workspace).redact(data);
  } catch (error) {
    // The diagnostics of a broken config are already redacted, and have to reach the client.
    if (!(error instanceof InvalidInput)) throw error;
  }
  const named = Object.entries(environment).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? value.trim() : [],
  );
  return new Secrets(named).redact(hidden);
}
