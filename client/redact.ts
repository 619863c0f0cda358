import { Secrets } from "../core/util/secrets.ts";

export function redact<T>(data: T, secrets: string[]): T {
  return new Secrets(secrets).redact(data);
}
