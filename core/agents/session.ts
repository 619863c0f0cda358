import * as z from "zod";
import { headers, httpUrl, json, map } from "../util/field-schemas.ts";
import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { isJsonPath } from "../util/json-path.ts";

/** What answers gave a conversation to be known by, under the names that templates read: `session`, `session.token`. */
export type Session = JsonObject;

export const jsonPath = z.string().refine(isJsonPath, "must be a JSONPath, such as $.data.text");

export const templatedUrl = httpUrl.refine(
  (url) => !/^https?:[/\\]*[^/?#]*\{\{/i.test(url),
  "cannot hold {{…}} before its path: the host is always the one in the config",
);

export const hook = z.strictObject({
  url: templatedUrl.describe("Asked once for each trial."),
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]).optional().describe("POST by default."),
  headers: headers.optional().describe("Sent with this request."),
  request: json.optional().describe("A JSON template for the body."),
  response: map(jsonPath).optional().describe("JSONPaths by name. What each finds becomes `{{session.name}}`."),
});
export type Hook = z.infer<typeof hook>;

/** Parses valid JSON to capture from. An integer that a number would round, such as a 64-bit id, becomes its digits. */
export function parseKeepingIds(text: string): Json {
  return JSON.parse(text, (_, value, { source = "" }: { source?: string } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value,
  );
}

export function isSessionName(name: string): boolean {
  return name === "session" || name.startsWith("session.");
}

/** The name under which a key of a hook's `response` is read. */
export function sessionName(key: string): string {
  return key === "session" ? key : `session.${key}`;
}

/** Takes in captured values. An object captured as `session` gives one name for each of its keys. */
export function withCaptured(session: Session | undefined, captured: Session): Session {
  const { session: whole, ...named } = captured;
  const parts = Object.entries(isObject(whole) ? whole : {}).map(([key, value]) => [`session.${key}`, value]);
  return { ...session, ...Object.fromEntries(parts), ...(isObject(whole) ? named : captured) };
}

/** What `{{session}}` reads: the one value captured under that name, or else all of them. */
export function wholeSession(session: Session = {}): Json | undefined {
  const named = Object.entries(session).map(([name, value]) => [name.slice("session.".length), value]);
  return session.session ?? (named.length > 0 ? Object.fromEntries(named) : undefined);
}
