import { type CommandDefinition, flag, repeatableFlag } from "../command.ts";
import {
  CONFIG_FLAG,
  parseVariables,
  type SelectionFlags,
  selectionOptions,
  VARIABLE_FLAG,
  VERSION_FLAG,
} from "../flags.ts";

interface ChatFlags extends SelectionFlags {
  message?: string;
  input?: string;
  attach?: string[];
  var?: string[];
  agentFirst?: boolean;
  save?: string;
}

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
  async handler(flags) {
    const { parseInput, runChat } = await import("../chat-console.ts");
    const options = {
      ...selectionOptions([], flags),
      variables: parseVariables(flags.var),
      agentFirst: flags.agentFirst,
    };
    const input = flags.input === undefined ? undefined : parseInput("--input", flags.input);
    const message = { text: flags.message, input, attach: flags.attach };
    const hasMessage = Object.values(message).some((part) => part !== undefined);
    return runChat({ options, message: hasMessage ? message : undefined, savePath: flags.save });
  },
};
