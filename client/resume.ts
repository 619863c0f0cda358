export { resumeRun } from "./retry.ts";
