import type { Transport } from "../core/net/io.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import { httpUrl } from "../core/util/field-schemas.ts";
import { remedyFor } from "../embedded/sqlite-errors.ts";
import type { Endpoint } from "./api.ts";
import { serviceTransport } from "./local-io.ts";
import { createDataFolder } from "./project/data-folder.ts";
import { dataDirectory, type ProjectPaths } from "./project/locate.ts";
import type { Connection } from "./types.ts";
import { ClientError } from "./types.ts";

/** Connects to the Worker at `apiUrl`, or starts the embedded engine, which calls `client` for what runs here. */
export async function openEndpoint(
  { apiUrl, apiToken }: Connection,
  project: ProjectPaths,
  client?: Transport,
): Promise<Endpoint> {
  return apiUrl ? workerEndpoint(apiUrl, apiToken) : embeddedEndpoint(dataDirectory(project), client);
}

/** The endpoint of a deployed Worker. */
export function workerEndpoint(apiUrl: string, apiToken: Connection["apiToken"]): Endpoint {
  if (!httpUrl.safeParse(apiUrl).success) {
    throw new InvalidInput([
      { message: "the API URL must start with https:// or http://", hint: "leave it empty to run embedded" },
    ]);
  }
  const token = async () => (await apiToken?.())?.trim();
  return { url: apiUrl.replace(/\/+$/, ""), token, fetch: serviceTransport.fetch, attempts: 6, close() {} };
}

function storageError(directory: string, cause: unknown): ClientError {
  const remedy = remedyFor(cause);
  return new ClientError(
    `The embedded engine cannot go on with its data in ${directory}: ${cause instanceof Error ? cause.message : cause}${remedy ? `. ${remedy}` : ""}`,
  );
}

async function embeddedEndpoint(directory: string, client: Transport | undefined): Promise<Endpoint> {
  try {
    createDataFolder(directory);
  } catch (error) {
    throw storageError(directory, error);
  }
  const { EmbeddedEngine } = await import("../embedded/engine.ts");
  const engine = new EmbeddedEngine(directory, client);
  const failure = new AbortController();
  engine.failure.addEventListener("abort", () => failure.abort(storageError(directory, engine.failure.reason)));
  return {
    url: "http://embedded",
    token: async () => engine.token,
    fetch: (url, request) => engine.fetch(new Request(url, request)),
    attempts: 1,
    failure: failure.signal,
    close: () => engine.close(),
  };
}
