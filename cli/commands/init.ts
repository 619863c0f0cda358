import { relative } from "node:path";
import type { Ask } from "../../authoring/init/answers.ts";
import type { InitFlags } from "../../authoring/init/index.ts";
import { ClientError } from "../../client/types.ts";
import { oneLine } from "../../report/text.ts";
import { type CommandDefinition, EXIT_CODES, flag } from "../command.ts";
import { watchInterruption } from "../interruption.ts";
import type { LineReader } from "../line-reader.ts";

export const init: CommandDefinition<InitFlags> = {
  name: "init",
  description: "write a config, first scenarios and workflows in this folder, overwriting nothing",
  flags: [
    flag(
      "--type <type>",
      "the agent's type (default: that of the project's framework, or http with --url, conversation-relay if that is ws://, openai with --model)",
    ),
    flag("--url <url>", "the URL where the agent listens"),
    flag("--agent <name>", "the agent's name on a LangGraph, ADK or Mastra server"),
    flag("--start <command>", "the shell command that starts the agent"),
    flag("--ready <url>", "a URL that answers once the agent has started (default: --url)"),
    flag("--token-env <name>", "the environment variable that holds the agent's bearer token"),
    flag("--model <id>", "the model to use, if the agent is only a prompt and a model"),
    flag("--prompt-file <file>", "the file that holds the agent's prompt (default: a new prompt.md)"),
    flag("--tools-file <file>", "the file that holds the agent's tool definitions"),
    flag("--base-url <url>", "call every model through this OpenAI-compatible API"),
    flag("--judge-model <id>", "the model that plays the caller and judges the conversations"),
    flag("--action <owner/repository@ref>", "the Tableread Action that the workflows use"),
  ],
  async handler(flags) {
    const { initProject } = await import("../../authoring/init/index.ts");
    const { realPath } = await import("../../client/project/locate.ts");
    const { openLineReader } = await import("../line-reader.ts");
    const { paintFor, printError } = await import("../terminal.ts");
    const signal = watchInterruption();
    let reader: LineReader | undefined;
    const ask: Ask = async (question, validationError) => {
      if (validationError) process.stderr.write(`${oneLine(validationError)}\n`);
      reader ??= openLineReader(signal);
      const answer = await reader.next(`${question}: `);
      if (answer === undefined) throw new ClientError("Stopped before anything was written.");
      return answer;
    };
    try {
      const options = { cwd: realPath(process.cwd()), env: process.env };
      const { found, written, advice } = await initProject(options, flags, process.stdin.isTTY ? ask : undefined);
      const paint = paintFor(process.stdout);
      const files = written.map(
        ({ file, action }) =>
          `${paint(action === "kept" ? "yellow" : "green", action.padEnd(8))} ${oneLine(relative(options.cwd, file))}`,
      );
      const next = [
        ...advice,
        "Play the scenarios with `tableread run`, or talk to the agent with `tableread chat`.",
        "Before that, check the whole set-up with `tableread doctor`.",
      ];
      const lines = [...(found ? [oneLine(found), ""] : []), ...files, "", ...next.map((line) => `- ${oneLine(line)}`)];
      process.stdout.write(`${lines.join("\n")}\n`);
      return EXIT_CODES.passed;
    } catch (error) {
      printError(error);
      return signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES.errored;
    } finally {
      reader?.close();
    }
  },
};
