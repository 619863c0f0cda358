import { isObject, type Json, type JsonObject } from "../util/json.ts";

/**
 * Values captured from responses, such as a thread id or a token, for later requests in the same conversation. The keys
 * are the names that templates use: `session`, `session.token`.
 */
export type SessionValues = JsonObject;

export function isSessionName(name: string): boolean {
  return name === "session" || name.startsWith("session.");
}

/** The template name for a key of a hook's `response`: `token` is read as `session.token`. */
export function sessionName(key: string): string {
  return key === "session" ? key : `session.${key}`;
}

/** Adds newly captured values. An object captured as `session` is split into one `session.key` for each of its keys. */
export function withCaptured(session: SessionValues | undefined, captured: SessionValues): SessionValues {
  const { session: whole, ...named } = captured;
  const parts = Object.entries(isObject(whole) ? whole : {}).map(([key, value]) => [`session.${key}`, value]);
  return { ...session, ...Object.fromEntries(parts), ...(isObject(whole) ? named : captured) };
}

/** The value of `{{session}}`: what was captured under exactly that name, or else an object of all captured values. */
export function wholeSession(session: SessionValues = {}): Json | undefined {
  const named = Object.entries(session).map(([name, value]) => [name.slice("session.".length), value]);
  return session.session ?? (named.length > 0 ? Object.fromEntries(named) : undefined);
}
