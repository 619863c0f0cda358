export { regradeRun } from "./retry.ts";
