export { CALL_CUES } from "./cues.ts";
