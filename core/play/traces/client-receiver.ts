import * as z from "zod";
import { askClient } from "../../net/ask-client.ts";
import { COLLECT_TRACES_PATH, collectResponse, OPEN_TRACE_PATH } from "../../net/traces-protocol.ts";
import type { Trial } from "../state.ts";
import type { SpanReceiver } from "./index.ts";

const WHO = "The receiver of the agent's spans";

/** The receiver that listens on the client's machine, as a trial on either host reaches it. */
export function clientReceiver({ io }: Trial): SpanReceiver {
  return {
    open: async (request) => void (await askClient(io, WHO, OPEN_TRACE_PATH, request, z.unknown())),
    collect: (request) => askClient(io, WHO, COLLECT_TRACES_PATH, request, collectResponse),
  };
}
