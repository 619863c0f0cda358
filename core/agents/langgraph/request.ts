import type { Message } from "../../types/messages.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import type { AgentInput } from "../agent-type.ts";
import { chatMessage, dataUrl, messageParts, type PartFormat } from "../frameworks/caller.ts";
import { extraFields, type FrameworkConfig, merged } from "../frameworks/config.ts";
import { resumeValue } from "./interrupts.ts";
import { STREAM_MODES, type Thread } from "./run-reader.ts";

/** LangChain takes OpenAI's blocks for every model, in both Python and JavaScript. */
const FORMAT: PartFormat = {
  text: (text) => ({ type: "text", text }),
  file: (file): Json =>
    file.media_type.startsWith("image/")
      ? { type: "image_url", image_url: { url: dataUrl(file) } }
      : { type: "file", file: { filename: file.name, file_data: dataUrl(file) } },
};

/** The body of a run: the caller's message, or the answer to the interrupts on which the last run paused. */
export function runBody(config: FrameworkConfig & { agent: string }, input: AgentInput, thread: Thread): JsonObject {
  const { message, variables } = input;
  const { input: state = {}, ...extra } = extraFields(config, input);
  // The Python server refuses a run that has both `context` and `config.configurable`.
  const sendsContext = Object.keys(variables).length > 0 && !(isObject(extra.config) && extra.config.configurable);
  const fields = {
    assistant_id: config.agent,
    if_not_exists: "create",
    on_disconnect: "cancel",
    stream_mode: STREAM_MODES,
    stream_subgraphs: true,
    ...(sendsContext && { context: variables }),
  };
  if (message && thread.interrupts.length > 0)
    return merged({ ...fields, command: { resume: resumeValue(thread.interrupts, message) } }, extra);
  const history = input.memory ? [] : input.history.map(chatMessage);
  const messages = message ? [...history, { role: "user", content: contentOf(message, config) }] : history;
  return merged({ ...fields, input: { messages } }, { ...extra, input: state });
}

/** Words alone are sent as a string, which is what a graph that reads `content` expects. */
function contentOf(message: Message, config: FrameworkConfig): Json {
  if (message.attachments?.length) return messageParts(message, config, FORMAT);
  return messageParts(message, config, { ...FORMAT, text: (text) => text }).join("");
}
