import { conversationRelay } from "./conversation-relay.ts";
import type { CallProtocol } from "./line.ts";

export const CALL_PROTOCOLS = [conversationRelay] as CallProtocol[];
