import type { ChatFlags } from "../chat-console.ts";
import { type CommandDefinition, flag, repeatableFlag } from "../command.ts";
import { CONFIG_FLAG, VARIABLE_FLAG, VERSION_FLAG } from "../flags.ts";

export const chat: CommandDefinition<ChatFlags> = {
  name: "chat",
  description: "talk to the agent and see its tool calls, without storing a run",
  flags: [
    flag("--message <text>", "send this one message, instead of reading lines from standard input"),
    flag("--input <json>", "send this structured input"),
    repeatableFlag("--attach <file>", "send this file"),
    VARIABLE_FLAG,
    flag("--agent-first", "let the agent open the conversation"),
    flag("--save <file>", "save the conversation to this new file as a scenario"),
    flag("--suite <name>", "take defaults and mocks from this suite (default: the first)"),
    flag("--agent <name>", "talk to this agent (default: the suite's)"),
    VERSION_FLAG,
    repeatableFlag("--tag <tag>", "give the conversation this tag, for an agent with only_tags"),
    CONFIG_FLAG,
  ],
  handler: async (flags) => (await import("../chat-console.ts")).runChat(flags),
};
