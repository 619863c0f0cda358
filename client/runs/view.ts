import { existsSync } from "node:fs";
import { startViewer } from "../../embedded/viewer.ts";
import { dataDirectory, locateProject } from "../project/locate.ts";
import { ClientError } from "../types.ts";
import { type HistoryOptions, resolveRunId, withApi } from "./history.ts";

export interface PageLinks {
  run: string;
  history: string;
}

/** Gets new links to a Worker's pages for a run, by default the latest, and for this config's history. */
export function workerPages(options: HistoryOptions, id?: string): Promise<PageLinks & { historyExpires: string }> {
  return withApi(options, async (api) => {
    const { run_url, project, config } = await api.summary(await resolveRunId(api, options, id));
    if (!run_url) throw new ClientError("This Worker serves no pages. Deploy it again.");
    const { url, expires_at } = await api.historyLink({ project, config });
    return { run: run_url, history: url, historyExpires: expires_at };
  });
}

/** Serves the embedded engine's runs until it is closed. `report` gets any error in rendering a page. */
export async function servePages(
  options: HistoryOptions & { port?: number; report(error: unknown): void },
  id?: string,
): Promise<PageLinks & { close(): void }> {
  const located = locateProject(options);
  const directory = dataDirectory(located);
  if (!existsSync(directory))
    throw new ClientError(`There is no run of ${located.configPath} yet. \`tableread run\` plays one.`);
  const { run_id, project, config } = await withApi(options, async (api) =>
    api.summary(await resolveRunId(api, options, id)),
  );
  const { port, report } = options;
  const viewer = await startViewer({ directory, project, config, port, report }).catch(
    (error: NodeJS.ErrnoException) => {
      const cause = error.code === "EADDRINUSE" ? `the port ${port} is in use` : error.message;
      throw new ClientError(`Cannot serve the pages: ${cause}. Choose another --port, or leave it out.`);
    },
  );
  return { run: viewer.runUrl(run_id), history: viewer.historyUrl, close: viewer.close };
}
