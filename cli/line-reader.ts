import { createInterface } from "node:readline";

export interface LineReader {
  /** Returns undefined once the input has ended or the user has interrupted. */
  next(prompt: string): Promise<string | undefined>;
  close(): void;
}

/** Reads standard input a line at a time. Prompts go to standard error, and only if the input is a terminal. */
export function openLineReader(signal: AbortSignal): LineReader {
  const output = process.stdin.isTTY ? process.stderr : undefined;
  const reader = createInterface({ input: process.stdin, output, signal, crlfDelay: Number.POSITIVE_INFINITY });
  const lines = reader[Symbol.asyncIterator]();
  let isOpen = true;
  reader.on("close", () => (isOpen = false));
  // In raw mode, Ctrl-C arrives as a key press and not as a signal.
  reader.on("SIGINT", () => process.emit("SIGINT"));
  return {
    async next(prompt) {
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
