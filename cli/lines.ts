import { createInterface } from "node:readline";

/** Standard input, a line at a time. Prompts go to standard error, and only to someone at a terminal. */
export function openLines(signal: AbortSignal) {
  const output = process.stdin.isTTY ? process.stderr : undefined;
  const reader = createInterface({ input: process.stdin, output, signal, crlfDelay: Number.POSITIVE_INFINITY });
  const lines = reader[Symbol.asyncIterator]();
  let isOpen = true;
  reader.on("close", () => (isOpen = false));
  // In raw mode, Ctrl-C is a key and no signal.
  reader.on("SIGINT", () => process.emit("SIGINT"));
  return {
    /** Undefined once the input has ended, or the user has interrupted. */
    async next(prompt: string): Promise<string | undefined> {
      if (output && isOpen) {
        reader.setPrompt(prompt);
        reader.prompt();
      }
      const { value } = await lines.next();
      if (value === undefined) output?.write("\n");
      return signal.aborted ? undefined : value;
    },
    close: () => reader.close(),
  };
}
