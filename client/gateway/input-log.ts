import { hash } from "node:crypto";
import type { ModelInput } from "../../core/types/trial.ts";
import { LIMITS } from "../../core/util/limits.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Message, ModelRequest } from "./apis/model-api.ts";

/** What a conversation's model was sent. Each request repeats the last, so every message and tool is kept only once. */
export class InputLog {
  readonly #positions = new Map<string, number>();
  #untaken: ModelInput[] = [];
  #characters = 0;

  /** Returns the position of each of the request's inputs. */
  add({ system, tools }: ModelRequest, messages: Message[], secrets: Secrets): number[] {
    const inputs: ModelInput[] = [
      ...tools.map(({ name, description, parameters }): ModelInput => {
        const text = [description, parameters && JSON.stringify(parameters)].filter(Boolean).join("\n");
        return { role: "tool_definition", name, text };
      }),
      ...(system ? [{ role: "system", text: system } as const] : []),
      ...messages.flatMap(inputsOf),
    ];
    return inputs.map((input) => this.#positionOf(input, secrets));
  }

  /** The inputs that are new since the last call. */
  take(): ModelInput[] {
    return this.#untaken.splice(0);
  }

  #positionOf(input: ModelInput, secrets: Secrets): number {
    const key = hash("sha1", `${input.role} ${input.name} ${input.text}`, "base64");
    const known = this.#positions.get(key);
    if (known !== undefined) return known;
    const { length } = input.text;
    // An input is kept whole or not at all, since half of a secret could no longer be found and hidden.
    const fits = this.#characters + length <= LIMITS.modelInputCharacters;
    if (fits) this.#characters += length;
    this.#untaken.push(secrets.redact(fits ? input : { ...input, text: "", omitted: length }));
    this.#positions.set(key, this.#positions.size);
    return this.#positions.size - 1;
  }
}

function inputsOf({ role, text, calls, results }: Message): ModelInput[] {
  const lines = [text, ...calls.map((call) => `${call.name}(${call.arguments})`)].filter(Boolean);
  return [
    ...results.map((result): ModelInput => ({ role: "tool", text: result.text })),
    ...(lines.length > 0 ? [{ role, text: lines.join("\n") }] : []),
  ];
}
