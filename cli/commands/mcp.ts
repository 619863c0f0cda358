import { type CommandDefinition, EXIT_CODES } from "../command.ts";
import { CONNECTION_FLAGS, type ConnectionFlags, connectionOptions } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";

export const mcp: CommandDefinition<ConnectionFlags> = {
  name: "mcp",
  description: "serve Tableread's commands to a coding assistant, as an MCP server over stdio",
  flags: CONNECTION_FLAGS,
  async handler(flags) {
    const { serveOverStdio } = await import("../mcp/server.ts");
    const connection = serveOverStdio(connectionOptions(flags));
    // Closing aborts the requests in flight, so their runs are cancelled and their agents stopped.
    const close = () => void connection.close();
    process.stdin.once("end", close);
    watchInterruption().addEventListener("abort", close);
    return EXIT_CODES.passed;
  },
};
