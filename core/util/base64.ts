import * as z from "zod";

/** As many arguments as a call safely takes. */
const PIECE = 8192;

/** workerd has these, and they are many times faster. Node 24 does not. */
type Encoder = { toBase64?(): string };
type Decoder = { fromBase64?(base64: string): Uint8Array<ArrayBuffer> };

/** Encodes bytes of any length. zod's encoder joins one character at a time, which takes 20 to 32 times their size. */
export function toBase64(bytes: Uint8Array): string {
  const encoded = (bytes as Encoder).toBase64?.();
  if (encoded !== undefined) return encoded;
  let binary = "";
  for (let at = 0; at < bytes.length; at += PIECE)
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE));
  return btoa(binary);
}

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  return (Uint8Array as Decoder).fromBase64?.(base64) ?? z.util.base64ToUint8Array(base64);
}

/** The UTF-8 text that base64 encodes. */
export function textOfBase64(base64: string): string {
  return new TextDecoder().decode(fromBase64(base64));
}
