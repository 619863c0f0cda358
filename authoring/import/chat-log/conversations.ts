import { isNode, parseDocument } from "yaml";
import { InvalidInput } from "../../../core/types/diagnostic.ts";
import { asList, isObject, type Json, tryParseJson } from "../../../core/util/json.ts";
import { problemAt, type TextFile } from "../../shared/text-file.ts";

/** A value of a JSON or JSONL file. Its line is only worked out for an error. */
export interface JsonAtLine {
  value: Json;
  line(): number;
}

interface JsonNode extends JsonAtLine {
  child(key: string | number, value: Json): JsonNode;
}

const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

function nodeOf(text: string, firstLine: number, value: Json, path: (string | number)[] = []): JsonNode {
  return {
    value,
    child: (key, inner) => nodeOf(text, firstLine, inner, [...path, key]),
    line() {
      const node = parseDocument(text).getIn(path, true);
      return firstLine - 1 + lineAt(text, (isNode(node) && node.range?.[0]) || 0);
    },
  };
}

/** The messages of each conversation: the file is one list of them, or it holds several lists or `{ messages }`. */
export function conversationsIn(file: TextFile): JsonAtLine[][] {
  const nodes = topLevelOf(file);
  const conversations = nodes.map(messagesOf);
  if (conversations.every((messages) => messages === undefined)) return [nodes];
  return conversations.map((messages, index) => {
    if (messages) return messages;
    const line = nodes[index]?.line() ?? 1;
    throw new InvalidInput([problemAt(file, line, 'this has no "messages", unlike the conversations beside it')]);
  });
}

function messagesOf(parent: JsonNode): JsonNode[] | undefined {
  const { value } = parent;
  if (Array.isArray(value)) return value.map((item, index) => parent.child(index, item));
  if (!isObject(value) || !Array.isArray(value.messages)) return undefined;
  const messages = messagesOf(parent.child("messages", value.messages)) ?? [];
  // A request that was logged with its completion.
  const [choice] = asList(value.choices);
  if (!isObject(choice) || choice.message === undefined) return messages;
  return [...messages, parent.child("choices", [choice]).child(0, choice).child("message", choice.message)];
}

function topLevelOf(file: TextFile): JsonNode[] {
  const whole = tryParseJson(file.text);
  if (whole !== undefined) {
    const root = nodeOf(file.text, 1, whole);
    return (Array.isArray(whole) && messagesOf(root)) || [root];
  }
  const lines = file.text.split("\n").flatMap((text, index) => (text.trim() ? { text, line: index + 1 } : []));
  const isJsonLines = /\.(jsonl|ndjson)$/i.test(file.path) || tryParseJson(lines[0]?.text ?? "") !== undefined;
  if (!isJsonLines) throw syntaxError(file, file.text, 1);
  return lines.map(({ text, line }) => {
    const value = tryParseJson(text);
    if (value === undefined) throw syntaxError(file, text, line);
    return nodeOf(text, line, value);
  });
}

function syntaxError(file: TextFile, text: string, firstLine: number): InvalidInput {
  let cause = "it is nested too deeply";
  try {
    JSON.parse(text);
  } catch (error) {
    cause = (error as SyntaxError).message;
  }
  // JSON.parse gives no position for an unexpected token, of which a comma before a bracket is the usual cause.
  const offset =
    /at position (\d+)/.exec(cause)?.[1] ??
    parseDocument(text, { schema: "json" }).errors[0]?.pos[0] ??
    /,\s*\]/.exec(text)?.index ??
    0;
  const reason = cause.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, "");
  return new InvalidInput([problemAt(file, firstLine - 1 + lineAt(text, Number(offset)), `invalid JSON: ${reason}`)]);
}
