import { once } from "node:events";
import { ClientError } from "../../client/client-error.ts";
import { type PageLinks, servePages, workerPages } from "../../client/view.ts";
import { lines } from "../../report/columns.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type ConnectionFlags, connectionOf, wholeNumber } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { explain } from "../problems.ts";

const HIGHEST_PORT = 65_535;

function print({ run, history }: PageLinks, remark: string): void {
  process.stdout.write(lines(`Run:     ${run}`, `History: ${history}`, remark));
}

export async function view(id: string | undefined, flags: ConnectionFlags & { port?: string }): Promise<number> {
  const options = connectionOf(flags);
  const port = wholeNumber("--port", flags.port, 0);
  if (port && port > HIGHEST_PORT) throw new ClientError(`--port is at most ${HIGHEST_PORT}, not ${port}.`);

  if (options.apiUrl) {
    if (port !== undefined)
      throw new ClientError("A Worker serves its own pages, so --port has no use with an API URL.");
    const pages = await workerPages(options, id);
    print(pages, `Anyone with a link can read what it opens. The history's lasts until ${pages.historyExpires}.`);
    return EXIT_CODES.passed;
  }

  const pages = await servePages({ ...options, port, report: explain }, id);
  const interrupted = once(watchInterruption(), "abort");
  print(pages, "Press Ctrl-C to stop.");
  await interrupted;
  pages.close();
  return EXIT_CODES.passed;
}
