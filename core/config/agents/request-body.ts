import { bodyFormatOf } from "../../net/body.ts";
import type { Problems } from "../problems.ts";
import type { Located } from "../yaml/located.ts";

/** Refuses a `request` that cannot be written in the format that the `Content-Type` beside it declares. */
export function checkBody(sender: Located, problems: Problems): void {
  const request = sender.at("request");
  if (!request.isSet) return;
  const headers = sender.at("headers").entries();
  const format = bodyFormatOf(Object.fromEntries(headers.map(([name, { text = "" }]) => [name, text])));
  if (format === "xml" && (request.isMap || request.isList)) {
    const hint = 'write the XML itself, such as "<ask>{{message}}</ask>"';
    problems.at(request, 'the Content-Type is XML, so "request" must be text', hint);
  }
  if ((format === "form" || format === "multipart") && request.isList)
    problems.at(request, 'the Content-Type is a form, so "request" must be a map of its fields');
}
