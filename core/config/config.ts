export { checkConfig } from "./check-config.ts";
export { type Compilation, resolvePart } from "./compilation.ts";
