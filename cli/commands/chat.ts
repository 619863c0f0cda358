import { Chat, type Message } from "../../authoring/chat/chat.ts";
import { checkSavePath, saveChat } from "../../authoring/chat/save.ts";
import { ClientError } from "../../client/client-error.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import type { Entry } from "../../core/types/transcript.ts";
import { type Json, tryParseJson } from "../../core/util/json.ts";
import { describeEntry } from "../../report/conversation.ts";
import type { Viewpoint } from "../../report/rerun.ts";
import { oneLine, printable, withoutLogCommands } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { type SelectionFlags, selectionOf, variableOf } from "../flags.ts";
import { watchInterruption } from "../interruption.ts";
import { openLines } from "../lines.ts";
import { explain } from "../problems.ts";
import { paintFor, viewpointOf } from "../terminal.ts";

export interface ChatFlags extends SelectionFlags {
  message?: string;
  input?: string;
  attach?: string[];
  var?: string[];
  agentFirst?: boolean;
  save?: string;
}

const HELP = "Commands: /input JSON, /attach FILE, /save [FILE], /quit. Start with // to send a slash.";
const COLOURS = { caller: "cyan", agent: "green", tool: "yellow", state: "dim" } as const;
const LABEL_WIDTH = 7;

export async function chat(flags: ChatFlags): Promise<number> {
  const signal = watchInterruption();
  let viewpoint: Viewpoint | undefined;
  try {
    const variables = Object.fromEntries((flags.var ?? []).map(variableOf));
    const options = { ...selectionOf([], flags), variables, agentFirst: flags.agentFirst };
    viewpoint = viewpointOf(options);
    const input = flags.input === undefined ? undefined : jsonOf("--input", flags.input);
    const message = { text: flags.message, input, attach: flags.attach };
    const isSingle = Object.values(message).some((part) => part !== undefined);
    if (flags.save !== undefined) checkSavePath(flags.save, options);
    const isTyped = !isSingle && process.stdin.isTTY;
    const talk = await Chat.open(options, signal, (entry) => (isTyped && entry.role === "caller") || show(entry));
    for (const cause of talk.conversation.unserved) note(`This talk has no tool endpoints: ${cause}.`);
    try {
      if (!isSingle) await converse(talk, signal);
      else if (!talk.conversation.isOver) await talk.send(message);
    } finally {
      await talk.conversation.close();
    }
    const code = conclude(talk);
    if (flags.save !== undefined) save(talk, flags.save);
    return signal.aborted ? EXIT_CODES.interrupted : code;
  } catch (error) {
    if (signal.aborted) return EXIT_CODES.interrupted;
    explain(error, viewpoint);
    return EXIT_CODES.errored;
  }
}

async function converse(talk: Chat, signal: AbortSignal): Promise<void> {
  const lines = openLines(signal);
  if (process.stdin.isTTY) note(HELP);
  try {
    while (!talk.conversation.isOver) {
      const line = await lines.next(paintFor(process.stderr)(COLOURS.caller, "caller".padEnd(LABEL_WIDTH)));
      if (line === undefined || /^\/(quit|exit)\s*$/.test(line)) return;
      await obey(talk, line).catch((error) => {
        // A slip of the fingers must not cost the conversation, but a script should hear of it.
        if (!process.stdin.isTTY) throw error;
        explain(error);
      });
    }
  } finally {
    lines.close();
  }
}

async function obey(talk: Chat, line: string): Promise<void> {
  const [, command, rest = ""] = /^\/(\w+)(?:\s+(.*?))?\s*$/.exec(line) ?? [];
  if (command === "help") note(HELP);
  else if (command === "save") save(talk, rest || undefined);
  else if (line.trim()) await talk.send(messageOf(line, command, rest));
}

function messageOf(line: string, command: string | undefined, rest: string): Message {
  if (command === undefined) return { text: line.replace(/^\/\//, "/") };
  if (command === "input") return { input: jsonOf("/input", rest) };
  if (command === "attach" && rest) return { attach: [rest] };
  throw new InvalidInput([{ message: `"${line}" is not a whole command`, hint: HELP }]);
}

function jsonOf(name: string, text: string): Json {
  const value = tryParseJson(text);
  if (value === undefined) throw new InvalidInput([{ message: `${name} takes JSON, such as {"plan":"basic"}` }]);
  return value;
}

function show(entry: Entry): void {
  const origin = entry.role === "tool" ? ` [${entry.origin}]` : "";
  const text = withoutLogCommands(printable(describeEntry(entry))).replaceAll("\n", `\n${" ".repeat(LABEL_WIDTH)}`);
  const label = paintFor(process.stdout)(COLOURS[entry.role], entry.role.padEnd(LABEL_WIDTH));
  process.stdout.write(`${label}${text}${origin}\n`);
}

function note(text: string): void {
  process.stderr.write(`${paintFor(process.stderr)("dim", withoutLogCommands(oneLine(text)))}\n`);
}

function save(talk: Chat, path: string | undefined): void {
  const { file, notes } = saveChat(talk, path);
  note(`Saved ${file}. Read its assertions before you rely on them.`);
  for (const text of notes) note(text);
}

function conclude(talk: Chat): number {
  const { endedBy, agentFault, error, notes } = talk.conversation.state;
  for (const text of notes) note(text);
  if (endedBy === "agent") note("The agent ended the conversation.");
  const problem = error?.message ?? agentFault;
  if (problem === undefined) return endedBy?.startsWith("max_") ? EXIT_CODES.failed : EXIT_CODES.passed;
  if (endedBy !== "cancelled") explain(new ClientError(problem));
  return error ? EXIT_CODES.errored : EXIT_CODES.failed;
}
