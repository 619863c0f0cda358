import { program, repeated } from "../program.ts";

program
  .command("init")
  .description("write a config, first scenarios and workflows in this folder; it overwrites nothing")
  .option(
    "--type <type>",
    "the agent's type (default: http with --url, conversation-relay if that is ws://, openai with --model)",
  )
  .option("--url <url>", "where the agent listens")
  .option("--start <command>", "the command that starts it")
  .option("--ready <url>", "a URL that answers once it has started (default: --url)")
  .option("--token-env <name>", "the environment variable that holds its bearer token")
  .option("--model <id>", "the model of an agent that is a prompt")
  .option("--prompt-file <file>", "its prompt (default: a new prompt.md)")
  .option("--tools-file <file>", "the agent's tool definitions")
  .option("--base-url <url>", "an OpenAI-compatible API for every model")
  .option("--judge-model <id>", "the model that plays the caller and judges")
  .option("--action <owner/repository@ref>", "where the workflows find Tableread")
  .action(async (flags) => {
    process.exitCode = await (await import("../commands/init.ts")).init(flags);
  });

program
  .command("chat")
  .description("talk to the agent and see its tool calls; nothing is stored")
  .option("--message <text>", "send this alone, in place of reading lines")
  .option("--input <json>", "send this structured input")
  .option("--attach <file>", "send this file; repeatable", repeated)
  .option("--var <name=value>", "set one of the agent's variables; repeatable", repeated)
  .option("--agent-first", "let the agent open the conversation")
  .option("--save <file>", "save the talk as a scenario")
  .option("--config <file>", "the config file (default: the nearest tableread.yaml)")
  .option("--suite <name>", "take defaults and mocks from this suite (default: the first)")
  .option("--agent <name>", "the agent (default: the suite's)")
  .option("--agent-version <name>", "use one of the agent's named versions")
  .option("--tag <tag>", "tag the talk, for an agent with only_tags; repeatable", repeated)
  .action(async (flags) => {
    process.exitCode = await (await import("../commands/chat.ts")).chat(flags);
  });
