// Calls a mock function with its trial's state.
import { DevalueError, stringify, unflatten } from "devalue";
import type { MockRequest, MockResponse } from "../../../core/net/code-protocol.ts";
import type { Json } from "../../../core/util/json.ts";
import { asJson, Misuse, type UserFunction } from "./function.ts";

/** What `fail` throws. */
class ToolFailure extends Error {}

export function stateFrom(flattened: Json | undefined): unknown {
  return flattened === undefined ? {} : unflatten(flattened as unknown[]);
}

export async function runMock(mock: UserFunction, request: MockRequest): Promise<MockResponse> {
  const fail = (message: unknown) => {
    throw new ToolFailure(String(message));
  };
  const context = { ...request.context, state: stateFrom(request.state), fail };
  try {
    const result = asJson(await mock(request.arguments, context));
    return { answer: { result }, state: flatten(context.state) };
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error;
    return { answer: { error: error.message }, state: flatten(context.state) };
  }
}

function flatten(state: unknown): Json {
  try {
    return JSON.parse(stringify(state));
  } catch (error) {
    if (!(error instanceof DevalueError)) throw error;
    throw new Misuse(`left a value in state${error.path} that cannot be kept. Use plain data, Maps, Sets and Dates.`);
  }
}
