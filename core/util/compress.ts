import { deflateSync, inflateSync } from "fflate/browser";

/** Unlike `CompressionStream` it is synchronous, so it can run inside a transaction. */
export function compress(text: string): Uint8Array {
  return deflateSync(new TextEncoder().encode(text), { level: 1 });
}

export function decompress(bytes: Uint8Array): string {
  return new TextDecoder().decode(inflateSync(bytes));
}
