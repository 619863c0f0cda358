// Google's Gemini API, which agents built on ADK use unless they are told otherwise.
import * as z from "zod";
import { readTokens } from "../../../core/llm/token-counts.ts";
import { asText, canonicalJson, isObject, type JsonObject, parsedJson, tryParseJson } from "../../../core/util/json.ts";
import {
  type CallResult,
  inOrderOf,
  type Message,
  type ModelApi,
  objectList,
  objectsIn,
  optionalText,
  paragraphBreaks,
  type StreamEditor,
  type StreamReader,
  stringIn,
  type ToolCall,
  textOf,
  withKeptCalls,
} from "./model-api.ts";

const requestSchema = z.object({ contents: objectList, tools: objectList.nullish() });

const answerSchema = z.object({
  responseId: optionalText,
  modelVersion: optionalText,
  candidates: objectList.default([]),
  usageMetadata: parsedJson.optional(),
});

const PATH = /\/models\/([^/]+):(generateContent|streamGenerateContent)$/;
/** Begins the id that a call with none is known by. */
const NO_ID = "no id: ";

const isCall = (part: JsonObject) => isObject(part.functionCall);
const partsOf = (content: JsonObject | undefined) => objectsIn(content?.parts);
const contentOf = (candidate: JsonObject | undefined) => objectsIn(candidate?.content)[0];
const speechOf = (parts: JsonObject[]) => textOf(parts.filter(({ thought }) => !thought));

function callsOf(parts: JsonObject[]): ToolCall[] {
  return parts
    .flatMap((part) => objectsIn(part.functionCall))
    .map(({ id, name, args = {} }) => ({
      id: stringIn(id) || NO_ID + canonicalJson([name, args]),
      name: stringIn(name),
      arguments: JSON.stringify(args),
    }));
}

/** Returns a function that finds the call that each result answers: by its id, or else the next of its name. */
function resultIds(calls: ToolCall[]): (part: JsonObject) => string | undefined {
  const waiting = [...calls];
  return (part) => {
    const [response] = objectsIn(part.functionResponse);
    if (!response) return undefined;
    const byId = waiting.findIndex(({ id }) => id === response.id);
    const index = byId >= 0 ? byId : waiting.findIndex(({ name }) => name === response.name);
    return index < 0 ? stringIn(response.id) : waiting.splice(index, 1)[0]?.id;
  };
}

function resultPart({ call: { id, name }, text }: CallResult): JsonObject {
  const result = tryParseJson(text) ?? text;
  const response = isObject(result) ? result : { result };
  return { functionResponse: { ...(!id.startsWith(NO_ID) && { id }), name, response } };
}

function readItems(items: JsonObject[]): Message[] {
  let idOf = resultIds([]);
  return items.map((item) => {
    const parts = partsOf(item);
    const [text, calls] = [speechOf(parts), callsOf(parts)];
    if (calls.length > 0) idOf = resultIds(calls);
    const results = parts.flatMap((part) =>
      objectsIn(part.functionResponse).map(({ response = "" }) => ({ id: idOf(part) ?? "", text: asText(response) })),
    );
    const role = item.role === "model" ? "assistant" : results.length > 0 && !text ? "tool" : "user";
    return { role, text, calls, results };
  });
}

function withParts(answer: JsonObject, change: (parts: JsonObject[]) => JsonObject[]): JsonObject {
  const candidates = objectsIn(answer.candidates).map((candidate) => {
    const content = contentOf(candidate);
    return content ? { ...candidate, content: { ...content, parts: change(partsOf(content)) } } : candidate;
  });
  return candidates.length > 0 ? { ...answer, candidates } : answer;
}

export const gemini: ModelApi = {
  servesPath: (path) => PATH.test(path),

  readRequest(body, path) {
    const { contents, tools } = requestSchema.parse(body);
    const declared = (tools ?? []).flatMap((tool) =>
      objectsIn(tool.functionDeclarations ?? tool.function_declarations),
    );
    const system = body.systemInstruction ?? body.system_instruction;
    return {
      model: PATH.exec(path)?.[1],
      system: isObject(system) ? speechOf(partsOf(system)) : textOf(system),
      items: contents,
      tools: declared.map(({ name, description, parameters, parametersJsonSchema }) => ({
        name: stringIn(name),
        description: stringIn(description),
        parameters: parameters ?? parametersJsonSchema,
      })),
      wantsJson: objectsIn(body.generationConfig)[0]?.responseMimeType === "application/json",
      listsAllTools: !body.cachedContent,
    };
  },

  readAnswer(body) {
    const { responseId, modelVersion, candidates, usageMetadata } = answerSchema.parse(body);
    const [parts = [], ...others] = candidates.map((candidate) => partsOf(contentOf(candidate)));
    return {
      id: responseId,
      model: modelVersion,
      items: parts.length > 0 ? [{ role: "model", parts }] : [],
      calls: callsOf(parts),
      hostedCalls: [],
      unsupportedCalls: others.flatMap(callsOf).map(({ name }) => name),
      tokens: readTokens(usageMetadata),
    };
  },

  readItems,

  withItems: (request, contents) => ({ ...request, contents }),

  followUp({ toolConfig, ...request }, answer, results) {
    const { functionCallingConfig: _, ...config } = objectsIn(toolConfig)[0] ?? {};
    const contents = [...objectsIn(request.contents), ...answer.items, ...results];
    return { ...request, contents, ...(Object.keys(config).length > 0 && { toolConfig: config }) };
  },

  callItems(calls) {
    const parts = calls.map(({ id, name, arguments: args }) => ({
      functionCall: { ...(!id.startsWith(NO_ID) && { id }), name, args: tryParseJson(args) ?? {} },
    }));
    return [{ role: "model", parts }];
  },

  resultItems: (results) => [{ role: "user", parts: results.map(resultPart) }],

  addResults(items, added, calls) {
    const idOf = resultIds(calls);
    const parts = [...items.flatMap(partsOf), ...added.map(resultPart)].map((part) => ({ part, id: idOf(part) }));
    return [{ role: "user", parts: inOrderOf(calls, parts, ({ id }) => id).map(({ part }) => part) }];
  },

  keepCalls: (answer, isKept) => withParts(answer, (parts) => withKeptCalls(parts, isCall, isKept)),

  readStream,
  editStream,
};

function readStream(): StreamReader {
  let answer: JsonObject = {};
  const parts: JsonObject[] = [];
  return {
    add(chunk) {
      const candidates = objectsIn(chunk.candidates);
      const added = candidates.flatMap((candidate) => partsOf(contentOf(candidate)));
      answer = { ...answer, ...chunk };
      // The API refuses an empty text, unless it carries a signature.
      parts.push(...added.filter(({ text, thoughtSignature }) => text !== "" || thoughtSignature));
      if (added.some(isCall)) return "call";
      return candidates.some(({ finishReason }) => finishReason) ? "ending" : "content";
    },
    answer: () => ({ ...answer, candidates: [{ content: { role: "model", parts } }] }),
  };
}

function editStream(): StreamEditor {
  const withBreak = paragraphBreaks();
  const callsByRound: number[] = [];
  return (chunk, round) => {
    const { number, isKept, goesOn } = round;
    const edited = withParts(chunk, (parts) => {
      const calls = callsByRound[number] ?? 0;
      callsByRound[number] = calls + parts.filter(isCall).length;
      return withKeptCalls(parts, isCall, isKept.slice(calls)).map((part) =>
        typeof part.text === "string" && !part.thought ? { ...part, text: withBreak(part.text, round) } : part,
      );
    });
    const candidates = objectsIn(edited.candidates);
    const isEmpty = candidates.every((candidate) => partsOf(contentOf(candidate)).every(({ text }) => text === ""));
    if (goesOn) return isEmpty ? undefined : { candidates: candidates.map(({ finishReason: _, ...rest }) => rest) };
    return isEmpty && isKept.includes(false) && !candidates[0]?.finishReason ? undefined : edited;
  };
}
