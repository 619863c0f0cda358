export { callAgent } from "./request.ts";
export { parseJsonAnswer, wholeText } from "./response.ts";
