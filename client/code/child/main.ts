// The process that runs the user's code. Usage: node main.ts ROOT CACHE, with an IPC channel.
import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as nextTask } from "node:timers/promises";
import type { FromChild, ToChild, ToolAnswer } from "../messages.ts";
import { CheckCall } from "./check.ts";
import { describeError, isAssertionError, messageOf, ownFrames, show } from "./errors.ts";
import { loadFunction, Misuse } from "./function.ts";
import { runMock } from "./mock.ts";
import { runTurn } from "./turn.ts";

const KEPT_CHARACTERS = 65_536;

type TaskMessage = Exclude<ToChild, { type: "tool_answer" }>;

/** A task that has begun. Whatever its code throws or prints, even from a timer, is traced back to it. */
interface Running {
  message: TaskMessage;
  check: CheckCall;
  printed: string;
  /** Set once it has been answered. */
  isOver?: boolean;
  isTainted?: boolean;
}

const [root = "", cache = ""] = process.argv.splice(2);
const channel = process.send?.bind(process);
const send = (message: FromChild) => channel?.(message);
const current = new AsyncLocalStorage<Running>();
const toolCalls = new Map<number, (answer: ToolAnswer) => void>();
/** What an agent threw after a turn was over, by conversation. It would have ended a server, so it fails the next turn. */
const lateErrors = new Map<string, string>();
let toolCallCount = 0;

async function perform({ message, check }: Running): Promise<object> {
  const called = await loadFunction(message.target, root, cache);
  if (message.type === "check") return check.run(called, message.request);
  if (message.type === "mock") return runMock(called, message.request);
  if (message.type === "load") return {};
  const late = lateErrors.get(message.request.conversationId);
  if (late) throw new Misuse(`threw after its last answer: ${late}`);
  return runTurn(called, message.request, (name, body) => {
    const call = ++toolCallCount;
    send({ type: "tool_call", id: message.id, call, name, body });
    return new Promise((resolve) => toolCalls.set(call, resolve));
  });
}

function responseTo(error: unknown, { message }: Running): object {
  if (error instanceof Misuse) return { broken: error.message };
  if (message.type !== "check" || !isAssertionError(error)) return { broken: `threw ${describeError(error, root)}` };
  const [frame] = ownFrames(error, root);
  const { expected, actual } = error;
  // `assert(condition)` compares with true, which says nothing.
  const isComparison = expected !== undefined && typeof expected !== "boolean" && show(expected) !== show(actual);
  const reason = [messageOf(error), frame].filter(Boolean).join("\n");
  return {
    pass: false,
    reason,
    ...(isComparison && { expected: show(expected), actual: `${show(actual)} ${frame ?? ""}`.trim() }),
  };
}

function finish(task: Running, response: object, isTainted?: boolean): void {
  if (task.isOver) return;
  Object.assign(task, { isOver: true, isTainted });
  const { message, check, printed } = task;
  send({
    type: "done",
    id: message.id,
    response: { ...response, read_tool_calls: check.readToolCalls, printed },
    isTainted,
  });
}

async function start(message: TaskMessage): Promise<void> {
  const task: Running = { message, check: new CheckCall(), printed: "" };
  const response = await current.run(task, perform, task).catch((error) => responseTo(error, task));
  // A promise that was rejected and not awaited is reported only now.
  await nextTask();
  finish(task, response);
}

/** An error outside any call ends the task whose code it came from, and never another one. */
function onStrayError(error: unknown): void {
  const task = current.getStore();
  if (task && !task.isOver) return void finish(task, responseTo(error, task), true);
  const description = describeError(error, root);
  if (task?.message.type === "turn") lateErrors.set(task.message.request.conversationId, description);
  // A callback runs on behalf of whoever opened its connection, so the assertion may be any check's.
  send({ type: "late_error", failedCheck: isAssertionError(error) && !task?.isTainted ? description : undefined });
}

for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const task = current.getStore();
    if (task) task.printed = (task.printed + Buffer.from(chunk).toString()).slice(-KEPT_CHARACTERS);
    return write(chunk, ...rest);
  };
}

const exit = process.exit.bind(process);
// Thrown, it has a stack line, and one that a finished task calls cannot end the next.
process.exit = (code) => {
  throw new Error(`process.exit(${code ?? ""}) was called`);
};
// Packages such as servers take a channel for a process manager's, and would write to it.
process.send = undefined;
process.on("uncaughtException", onStrayError).on("unhandledRejection", onStrayError);
process.on("disconnect", () => exit());
process.on("message", (message: ToChild) => {
  if (message.type !== "tool_answer") return void start(message);
  toolCalls.get(message.call)?.(message.answer);
  toolCalls.delete(message.call);
});
send({ type: "ready" });
