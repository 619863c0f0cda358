import { askClient } from "../../net/ask-client.ts";
import { labelOf, MOCK_PATH, type MockRequest, mockResponse } from "../../net/code-protocol.ts";
import type { LiveAnswer } from "../../tools/live/index.ts";
import type { CodeMock } from "../../tools/mock.ts";
import { Fault } from "../../types/fault.ts";
import type { Json } from "../../util/json.ts";
import { LIMITS } from "../../util/limits.ts";
import { currentTurn, notePrinted, type Trial, type TrialState } from "../state.ts";

/** Each trial's latest call. The next one waits for it, since it needs the state that this one leaves. */
const latestCalls = new WeakMap<TrialState, Promise<unknown>>();

/** Has the client answer a tool call with one of the user's functions. It throws a `Fault` if the function breaks. */
export function callCodeMock(trial: Trial, mock: CodeMock, tool: string, args: Json): Promise<LiveAnswer> {
  const call = () => runMock(trial, mock, tool, args);
  const answer = latestCalls.get(trial.state)?.then(call, call) ?? call();
  latestCalls.set(trial.state, answer);
  return answer;
}

async function runMock({ state, scenario, io }: Trial, mock: CodeMock, tool: string, args: Json): Promise<LiveAnswer> {
  const request: MockRequest = {
    conversationId: state.conversationId,
    timeoutMs: mock.timeoutSeconds * 1000,
    function: mock.function,
    arguments: args,
    context: { tool, conversation_id: state.conversationId, variables: scenario.variables, now: scenario.now },
    state: state.mockStates?.at(-1)?.state,
  };
  const response = await askClient(io, "The client", MOCK_PATH, request, mockResponse);
  notePrinted(state, mock.function, response.printed);
  if ("broken" in response) throw new Fault("mock", `The mock of ${tool} gave no answer: ${response.broken}`);
  if (JSON.stringify(response.state) !== JSON.stringify(request.state)) keepState(state, response.state, mock);
  return response.answer;
}

/** Keeps the state as each turn left it, so that a check in a step's `expect` does not see what later steps did. */
function keepState(state: TrialState, latest: Json, mock: CodeMock): void {
  const turn = currentTurn(state);
  const states = [...(state.mockStates ?? []).filter((kept) => kept.turn < turn), { turn, state: latest }];
  if (JSON.stringify(states).length > LIMITS.mockStateCharacters) {
    const limit = `the limit of ${LIMITS.mockStateCharacters} characters, counted once for each turn that changes it`;
    throw new Fault("mock", `After ${labelOf(mock.function)}, the mocks' state is larger than ${limit}.`);
  }
  state.mockStates = states;
}
