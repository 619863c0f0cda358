export { BrokenTurn } from "./agent-type.ts";
