import type { CallProtocol } from "../../voice/call/line.ts";
import { conversationRelay } from "./conversation-relay/protocol.ts";
import { mediaStream } from "./media-stream/protocol.ts";

export const CALL_PROTOCOLS = [conversationRelay, mediaStream] as CallProtocol[];
