export { duration } from "./text.ts";
