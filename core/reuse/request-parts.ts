// Splits a request to a model into parts that a person can find. All of the body is in some part, whatever its API:
// the names of keys only decide what a part is called.
import { namesThisMachine } from "../net/http.ts";
import { asList, isObject, type Json, type JsonObject } from "../util/json.ts";
import { CREDENTIAL_NAME } from "../util/secrets.ts";

export interface RequestPart {
  name: string;
  value: Json;
  /** Set if it may hold a credential that nothing is known to redact, so that only its digest is kept. */
  isPrivate?: boolean;
  /** Set for a message of the conversation, other than the system prompt. */
  isMessage?: boolean;
}

export interface ModelCall {
  url: URL;
  headers: Record<string, string>;
  body: JsonObject;
}

export const ADDRESS = "the model's address";
export const SYSTEM_PROMPT = "the system prompt";

const SYSTEM_KEYS = ["system", "instructions", "systemInstruction", "system_instruction"];
const CONVERSATION_KEYS = ["messages", "input", "contents"];
/**
 * Headers that describe the client, or that name one request or conversation. Any other may choose a model's features or
 * its provider. The timeout that an SDK announces is compared, since a replay may be too quick to reach it.
 */
const UNCOMPARED_HEADER =
  /^(user-agent|accept.*|cookie|sec-.*|x-stainless-(?!.*timeout).*|x-goog-api-client|idempotency-key|tableread-.*|baggage|(x-)?b3.*|x-datadog-.*|.*(trace|(request|invocation|correlation|session|thread|resource|job|room)-id).*)$/;

export function partsOf({ url, headers, body }: ModelCall): RequestPart[] {
  const compared = Object.entries(headers).filter(([name]) => !UNCOMPARED_HEADER.test(name.toLowerCase()));
  // The conversation is last, so that a changed prompt is named before what follows from it.
  const { settings = [], conversation = [] } = Object.groupBy(byName(Object.entries(body)), ([key]) =>
    CONVERSATION_KEYS.includes(key) ? "conversation" : "settings",
  );
  const modelInPath = /\/(?:models|deployments)\/([^/:]+)/.exec(url.pathname)?.[1];
  // A service on this machine may get another port in every run, and some proxies have their key in the path.
  const address = (namesThisMachine(url) ? "localhost" : url.origin) + url.pathname;
  return [
    ...(modelInPath ? settingParts("model", modelInPath) : []),
    { name: ADDRESS, value: address, isPrivate: true },
    ...byName([...url.searchParams]).map(([name, value]) => namedPart("the URL's parameter", name, value)),
    ...byName(compared).map(([name, value]) => namedPart("the header", name.toLowerCase(), value)),
    ...settings.flatMap(([key, value]) => settingParts(key, value)),
    ...conversation.flatMap(([, items]) => messageParts(asList(items))),
  ];
}

function byName<T>(entries: [string, T][]): [string, T][] {
  return entries.toSorted(([a], [b]) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
}

/**
 * A header or a parameter. Its value has its name in front, so that a pattern can ignore it. Of a credential, all that
 * counts is that it is sent, since a pull request's job may have another key than its base branch's.
 */
function namedPart(kind: string, name: string, value: string): RequestPart {
  return { name: `${kind} ${name}`, value: CREDENTIAL_NAME.test(name) ? "" : `${name}: ${value}`, isPrivate: true };
}

/** The pattern that ignores a part's value, if the part is a header or a parameter. */
export function patternIgnoring(partName: string): string | undefined {
  const name = /^the (?:header|URL's parameter) ([\w-]+)$/.exec(partName)?.[1];
  return name && `^${name}: .*`;
}

function settingParts(key: string, value: Json): RequestPart[] {
  if (SYSTEM_KEYS.includes(key)) return [{ name: SYSTEM_PROMPT, value }];
  if (key === "model") return [{ name: "the model", value }];
  // A list of tool servers, for one, may hold their credentials.
  if (key !== "tools") return [{ name: `the request's ${key}`, value, isPrivate: holdsCredential(value) }];
  return asList(value).map((tool) => {
    const name = toolNameIn(tool);
    return { name: name ? `the definition of ${name}` : "the tools", value: tool, isPrivate: holdsCredential(tool) };
  });
}

/** A tool server's URL and headers count, whatever they hold. */
function holdsCredential(value: Json): boolean {
  const isCredential = ([key, item]: [string, Json]) =>
    key === "headers" || (typeof item === "string" && (CREDENTIAL_NAME.test(key) || /url$/i.test(key)));
  return objectsWithin(value).some((object) => Object.entries(object).some(isCredential));
}

function messageParts(items: Json[]): RequestPart[] {
  const toolsByCall = new Map<Json | undefined, string>();
  let number = 0;
  return items.map((value) => {
    const role = isObject(value) ? value.role : undefined;
    if (role === "system" || role === "developer") return { name: SYSTEM_PROMPT, value };
    const objects = objectsWithin(value);
    const [tool] = objects.flatMap(
      ({ tool_call_id, tool_use_id, call_id, functionResponse }) =>
        toolNameIn(functionResponse) ?? toolsByCall.get(tool_call_id ?? tool_use_id ?? call_id) ?? [],
    );
    for (const object of objects) {
      const [id, name] = [object.call_id ?? object.id, toolNameIn(object)];
      if (id && name) toolsByCall.set(id, name);
    }
    number++;
    const message = `message ${number}${typeof role === "string" ? ` (${role})` : ""}`;
    return { name: tool ? `the result of ${tool}` : message, value, isMessage: true };
  });
}

function toolNameIn(value: Json | undefined): string | undefined {
  if (!isObject(value)) return undefined;
  return typeof value.name === "string" ? value.name : toolNameIn(value.function);
}

function objectsWithin(value: Json): JsonObject[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(isObject(value) ? [value] : []), ...Object.values(value).flatMap(objectsWithin)];
}
