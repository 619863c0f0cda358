import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

/** Returns the SHA-256 hash in hex. Unlike WebCrypto it is synchronous, so it can run inside a state change. */
export function digest(data: string | Uint8Array): string {
  return bytesToHex(sha256(typeof data === "string" ? utf8ToBytes(data) : data));
}

/** The first half of `digest`, which is still long enough to tell any two texts apart. */
export function shortDigest(text: string): string {
  return digest(text).slice(0, 32);
}
