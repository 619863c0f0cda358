// Requests an agent's `ready` URL.
import { withDeadline } from "../../core/net/http.ts";
import { NetworkError } from "../../core/net/io.ts";
import { withLocalIo } from "../local-io.ts";

export interface NotReady {
  cause: string;
  /** The connection was refused or dropped, so the agent is not just slow or unwell. */
  isUnreachable: boolean;
}

/**
 * Requests the `ready` URL once, and says why the agent is not ready, or undefined if it is.
 * Any answer but a server error counts, so that `ready` can be an endpoint that takes only POST.
 */
export async function whyNotReady(url: string, ms: number, cancel?: AbortSignal): Promise<NotReady | undefined> {
  try {
    const status = await withLocalIo(
      (io) =>
        withDeadline(io, ms, async (signal) => {
          const request = { method: "GET", headers: { accept: "*/*" }, redirect: "manual", signal } as const;
          return (await io.transport.fetch(url.replace(/^ws/i, "http"), request)).status;
        }),
      cancel,
    );
    return status < 500 ? undefined : { cause: `status ${status}`, isUnreachable: false };
  } catch (error) {
    if (error instanceof NetworkError) return { cause: error.message, isUnreachable: true };
    return { cause: "no answer", isUnreachable: false };
  }
}
