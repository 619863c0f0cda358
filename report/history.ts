export { renderRuns, renderScenario } from "./terminal/history.ts";
