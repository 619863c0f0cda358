import type { CallProtocol } from "./line.ts";

export const CALL_PROTOCOLS = [] as CallProtocol[];
