import { fromBase64, toBase64 } from "../../core/util/base64.ts";
import type { Settings } from "../host.ts";
import { HttpError } from "../http-error.ts";

export interface Sealed {
  iv: string;
  data: string;
}

const encoder = new TextEncoder();

async function keyFrom(secretKey: string) {
  const bytes = await crypto.subtle.digest("SHA-256", encoder.encode(`tableread secrets\n${secretKey}`));
  return crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** Encrypts a JSON value with AES-GCM, under a key derived from the host's secret key. */
export async function seal(value: unknown, secretKey: string): Promise<Sealed> {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt(
    { name: "AES-GCM", iv },
    await keyFrom(secretKey),
    encoder.encode(JSON.stringify(value)),
  );
  return { iv: toBase64(iv), data: toBase64(new Uint8Array(data)) };
}

/** Decrypts a value. Returns undefined if it was sealed under another key. */
export async function unseal<T>({ iv, data }: Sealed, secretKey: string): Promise<T | undefined> {
  const opened = await crypto.subtle
    .decrypt({ name: "AES-GCM", iv: fromBase64(iv) }, await keyFrom(secretKey), fromBase64(data))
    .catch(() => undefined);
  return opened && JSON.parse(new TextDecoder().decode(opened));
}

export function secretKeyOf({ secretKey }: Settings): string {
  if (!secretKey) throw new HttpError(503, "The Worker has no TABLEREAD_SECRET_KEY. `npm run deploy` creates it.");
  return secretKey;
}
