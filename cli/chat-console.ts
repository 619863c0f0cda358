// The terminal side of `tableread chat`: reading lines, running slash commands and printing the transcript.
import { Chat, type ChatMessage } from "../authoring/chat/index.ts";
import { saveChat } from "../authoring/chat/save.ts";
import type { ChatOptions } from "../authoring/chat/scenario.ts";
import { checkSavePath } from "../authoring/shared/scenario-files.ts";
import { ClientError } from "../client/types.ts";
import { InvalidInput } from "../core/types/diagnostic.ts";
import type { Entry } from "../core/types/transcript.ts";
import { type Json, tryParseJson } from "../core/util/json.ts";
import { describeEntry } from "../report/conversation.ts";
import { oneLine, printable, withoutLogCommands } from "../report/text.ts";
import { EXIT_CODES } from "./command.ts";
import { watchInterruption } from "./interruption.ts";
import { openLineReader } from "./line-reader.ts";
import { paintFor, printError, viewpointOf } from "./terminal.ts";

export interface ChatSession {
  options: ChatOptions;
  /** The only message to send. Without one, each line of standard input is sent. */
  message?: ChatMessage;
  /** Where to save the conversation when it ends. */
  savePath?: string;
}

const HELP = "Commands: /input JSON, /attach FILE, /save [FILE], /quit. Start with // to send a slash.";
const COLOURS = { caller: "cyan", agent: "green", tool: "yellow", state: "dim" } as const;
const LABEL_WIDTH = 7;

/** Holds a conversation with the agent, and returns the exit code. */
export async function runChat({ options, message, savePath }: ChatSession): Promise<number> {
  const signal = watchInterruption();
  const viewpoint = viewpointOf(options);
  try {
    if (savePath !== undefined) checkSavePath(options, savePath);
    const isInteractive = !message && process.stdin.isTTY;
    const chat = await Chat.open(options, signal, (entry) => {
      // The terminal already shows what the user typed.
      if (!(isInteractive && entry.role === "caller")) printEntry(entry);
    });
    for (const cause of chat.trial.toolEndpointProblems)
      printNote(`This conversation has no tool endpoints: ${cause}.`);
    try {
      if (!message) await readLines(chat, signal);
      else if (!chat.trial.isOver) await chat.send(message);
    } finally {
      await chat.trial.close();
    }
    const code = printEnding(chat);
    if (savePath !== undefined) save(chat, savePath);
    return signal.aborted ? EXIT_CODES.interrupted : code;
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.interrupted;
    printError(error, viewpoint);
    return EXIT_CODES.errored;
  }
}

async function readLines(chat: Chat, signal: AbortSignal): Promise<void> {
  const reader = openLineReader(signal);
  if (process.stdin.isTTY) printNote(HELP);
  try {
    while (!chat.trial.isOver) {
      const line = await reader.next(paintFor(process.stderr)(COLOURS.caller, "caller".padEnd(LABEL_WIDTH)));
      if (line === undefined || /^\/(quit|exit)\s*$/.test(line)) return;
      await handleLine(chat, line).catch((error) => {
        // A typo at the terminal must not end the conversation, but a script should fail on one.
        if (!process.stdin.isTTY) throw error;
        printError(error);
      });
    }
  } finally {
    reader.close();
  }
}

async function handleLine(chat: Chat, line: string): Promise<void> {
  const [, command, rest = ""] = /^\/(\w+)(?:\s+(.*?))?\s*$/.exec(line) ?? [];
  if (command === "help") printNote(HELP);
  else if (command === "save") save(chat, rest || undefined);
  else if (line.trim()) await chat.send(messageOf(line, command, rest));
}

function messageOf(line: string, command: string | undefined, rest: string): ChatMessage {
  if (command === undefined) return { text: line.replace(/^\/\//, "/") };
  if (command === "input") return { input: parseInput("/input", rest) };
  if (command === "attach" && rest) return { attach: [rest] };
  throw new InvalidInput([{ message: `"${line}" is an unknown or incomplete command`, hint: HELP }]);
}

/** Parses the structured input of `--input` or `/input`. */
export function parseInput(name: string, text: string): Json {
  const value = tryParseJson(text);
  if (value === undefined) throw new InvalidInput([{ message: `${name} takes JSON, such as {"plan":"basic"}` }]);
  return value;
}

function save(chat: Chat, path: string | undefined): void {
  const { file, notes } = saveChat(chat, { path });
  printNote(`Saved ${file}. Read its assertions before you rely on them.`);
  for (const text of notes) printNote(text);
}

function printEntry(entry: Entry): void {
  const origin = entry.role === "tool" ? ` [${entry.origin}]` : "";
  const text = withoutLogCommands(printable(describeEntry(entry))).replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH)}`);
  const label = paintFor(process.stdout)(COLOURS[entry.role], entry.role.padEnd(LABEL_WIDTH));
  process.stdout.write(`${label}${text}${origin}\n`);
}

function printNote(text: string): void {
  process.stderr.write(`${paintFor(process.stderr)("dim", withoutLogCommands(oneLine(text)))}\n`);
}

/** Prints the conversation's notes and why it ended, and returns the exit code. */
function printEnding(chat: Chat): number {
  const { endedBy, agentFault, error, notes } = chat.trial.state;
  for (const text of notes) printNote(text);
  if (endedBy === "agent") printNote("The agent ended the conversation.");
  const problem = error?.message ?? agentFault;
  const reachedLimit = endedBy === "max_turns" || endedBy === "max_tool_steps";
  if (problem === undefined) return reachedLimit ? EXIT_CODES.failed : EXIT_CODES.passed;
  if (endedBy !== "cancelled") printError(new ClientError(problem));
  return error ? EXIT_CODES.errored : EXIT_CODES.failed;
}
