import { once } from "node:events";
import type { PageLinks } from "../../client/runs/view.ts";
import { ClientError } from "../../client/types.ts";
import { lines } from "../../report/terminal/columns.ts";
import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions, parseWholeNumber, RUN_ARGUMENT } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";

const MAX_PORT = 65_535;

export const PORT_FLAG = flag("--port <n>", "serve the pages on this port of 127.0.0.1 (default: a free one)");

export function parsePort(text: string | undefined): number | undefined {
  const port = parseWholeNumber("--port", text, 0);
  if (port && port > MAX_PORT) throw new ClientError(`--port is at most ${MAX_PORT}, not ${port}.`);
  return port;
}

export const view: CommandDefinition<ConnectionFlags & { port?: string }> = {
  name: "view",
  description: "print links for reading a run and the history in a browser",
  argument: RUN_ARGUMENT,
  flags: [PORT_FLAG, ...CONNECTION_FLAGS],
  async handler(flags, [id]) {
    const { servePages, workerPages } = await import("../../client/runs/view.ts");
    const { printError } = await import("../terminal.ts");
    const options = connectionOptions(flags);
    const port = parsePort(flags.port);

    if (options.apiUrl) {
      if (port !== undefined)
        throw new ClientError("A Worker serves its own pages, so --port has no use with an API URL.");
      const pages = await workerPages(options, id);
      printLinks(
        pages,
        `Anyone who has a link can read its page. The history link works until ${pages.historyExpires}.`,
      );
      return EXIT_CODES.passed;
    }

    const pages = await servePages({ ...options, port, report: printError }, id);
    const interrupted = once(watchInterruption(), "abort");
    printLinks(pages, "Press Ctrl-C to stop.");
    await interrupted;
    pages.close();
    return EXIT_CODES.passed;
  },
};

function printLinks({ run, history }: PageLinks, remark: string): void {
  process.stdout.write(lines(`Run:     ${run}`, `History: ${history}`, remark));
}
