import { conversationRelay } from "./conversation-relay.ts";
import type { CallProtocol } from "./line.ts";
import { mediaStream } from "./media-stream.ts";

export const CALL_PROTOCOLS = [conversationRelay, mediaStream] as CallProtocol[];
