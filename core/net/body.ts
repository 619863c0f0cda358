// Writes a request's body in the format that its `Content-Type` declares.
import * as z from "zod";
import { asText, isObject, type Json, type JsonObject } from "../util/json.ts";
import { fillRequestBody, fillRequestText, type Scope, solePlaceholder } from "../util/templates.ts";
import type { HttpRequest } from "./io.ts";

type HeaderMap = Record<string, string>;
type BodyFormat = "json" | "form" | "multipart" | "xml" | "text";

const attachment = z.object({ name: z.string(), media_type: z.string(), base64: z.base64() });

export function bodyFormatOf(headers: HeaderMap = {}): BodyFormat {
  const declared = Object.entries(headers).findLast(([name]) => name.toLowerCase() === "content-type")?.[1] ?? "json";
  const type = declared.replace(/;.*/, "").trim().toLowerCase();
  if (type === "application/x-www-form-urlencoded") return "form";
  if (type === "multipart/form-data") return "multipart";
  if (type.includes("json")) return "json";
  return /[/+]xml$/.test(type) ? "xml" : "text";
}

/** Fills a `request` template. Where it is the text of a form or of XML, no value can add a field or an element. */
export function fillBody(template: Json, scope: Scope, headers: HeaderMap | undefined): Json {
  const format = bodyFormatOf(headers);
  if (typeof template !== "string" || solePlaceholder(template) !== undefined) return fillRequestBody(template, scope);
  if (format === "form") return fillRequestText(template, scope, (value) => encodeURIComponent(value.toWellFormed()));
  return fillRequestText(template, scope, format === "xml" ? escapeXml : undefined);
}

/**
 * Encodes a body for these headers, whose names are in lower case. A map becomes a form if they ask for one, text is
 * sent as it is unless they ask for JSON, and anything else is JSON.
 */
export async function encodeBody(body: Json, headers: HeaderMap): Promise<Pick<HttpRequest, "headers" | "body">> {
  const format = bodyFormatOf(headers);
  if (format === "form" && isObject(body)) {
    const fields = fieldsOf(body).map(([name, value]): [string, string] => [name, asText(value)]);
    return { headers, body: new URLSearchParams(fields).toString() };
  }
  if (format === "multipart" && isObject(body)) {
    const encoded = new Response(multipartOf(body));
    // This one names the boundary.
    const type = encoded.headers.get("content-type") ?? "";
    return { headers: { ...headers, "content-type": type }, body: new Uint8Array(await encoded.arrayBuffer()) };
  }
  return { headers, body: format === "json" ? JSON.stringify(body) : asText(body) };
}

/** A null is left out, and a list of plain values or of attachments repeats its name. */
function fieldsOf(body: JsonObject): [string, Json][] {
  const isField = (item: Json) => typeof item !== "object" || attachment.safeParse(item).success;
  return Object.entries(body).flatMap(([name, value]): [string, Json][] => {
    if (Array.isArray(value) && value.every(isField)) return value.map((item) => [name, item]);
    return value === null ? [] : [[name, value]];
  });
}

function multipartOf(body: JsonObject): FormData {
  const form = new FormData();
  for (const [name, value] of fieldsOf(body)) {
    const file = attachment.safeParse(value).data;
    if (!file) form.append(name, asText(value));
    else form.append(name, new Blob([z.util.base64ToUint8Array(file.base64)], { type: file.media_type }), file.name);
  }
  return form;
}

function escapeXml(text: string): string {
  return text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
