import { chatDeltas } from "../model-streams.ts";
import { answersIn, type Profile } from "./profile.ts";

/** DeepSeek in thinking mode. With tools on offer, every earlier answer must come back with its reasoning. */
export const deepSeek: Profile = {
  basePath: "",
  model: "deepseek-v4-flash",
  *problems({ body }) {
    if (body.response_format?.type === "json_schema") yield "This response_format type is unavailable now";
    if (body.messages.some(({ role }) => role === "developer")) yield "unknown variant `developer`";
    if (body.tools && answersIn(body).some(({ reasoning_content }) => typeof reasoning_content !== "string"))
      yield "The `reasoning_content` in the thinking mode must be passed back to the API.";
  },
  message: ({ refusal: _, content, ...message }) => ({ reasoning_content: "", ...message, content: content ?? "" }),
  deltas: (message) => [
    { role: "assistant", content: null, reasoning_content: "" },
    ...chatDeltas(message).map((delta) => ({ content: null, reasoning_content: null, ...delta })),
  ],
};
