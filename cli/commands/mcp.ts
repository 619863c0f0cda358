import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { workspaceOf } from "../../authoring/workspace.ts";
import { type ConnectionFlags, connectionOf } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { createServer } from "../mcp/server.ts";

/** Closing aborts the requests in flight, so their runs are cancelled and their agents stopped. */
export function mcp(flags: ConnectionFlags): void {
  const workspace = workspaceOf(connectionOf(flags));
  const connection = serveStdio(() => createServer(workspace));
  const close = () => void connection.close();
  process.stdin.once("end", close);
  watchInterruption().addEventListener("abort", close);
}
