// Reads the services that a scenario's `state` checks name, and keeps each answer for grading.
import { sendRequest } from "../agents/request.ts";
import { type AgentResponse, isHtml } from "../agents/response.ts";
import type { Target } from "../agents/scenario-requests.ts";
import { ABSENT_STATUSES, readingFor, requestId } from "../grade/assertions/state.ts";
import { shownUrl } from "../net/http.ts";
import { retryDelay } from "../net/retry.ts";
import { Fault } from "../types/fault.ts";
import type { StateReading } from "../types/trial.ts";
import { digest } from "../util/digest.ts";
import { canonicalJson, parseKeepingIds, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { lookUp, placeholdersIn } from "../util/templates.ts";
import { addressed, conversationScope, ioOf, uncapturedIn } from "./connection.ts";
import type { Scenario } from "./plan.ts";
import { destinationOf, requireWholePath, stateChecksOf } from "./scenario-requests.ts";
import { agentOf, isDue, type Trial } from "./state.ts";
import { traced } from "./trace.ts";

type Answer = Omit<StateReading, "request" | "variables" | "step">;

/** Makes each read that is due: those of the steps that are over and, once the conversation is, all that remain. */
export async function readDueStates(trial: Trial): Promise<void> {
  const { state, scenario } = trial;
  for (const { check, step } of stateChecksOf(scenario)) {
    if (!isDue(state, step) || readingFor(check, { readings: state.readings, step })) continue;
    const reading = { ...identityOf(check, scenario), step, ...(await read(trial, check)) };
    state.readings = [...(state.readings ?? []), reading];
    // It is stored and sent with the transcript, so the two share one limit.
    if (state.measured) state.measured.characters += JSON.stringify(reading).length;
    state.retries = 0;
  }
}

function identityOf(target: Target, { variables }: Scenario): Pick<StateReading, "request" | "variables"> {
  const scope = { values: { variables, ...variables } };
  const values = placeholdersIn(target.url).flatMap(({ name }) => lookUp(scope, name) ?? []);
  return {
    request: requestId(target),
    ...(values.length > 0 && { variables: digest(canonicalJson(values)).slice(0, 12) }),
  };
}

/** A trial's readings, without any that an edit to a variable has since made the reading of another record. */
export function currentReadings({ state, scenario }: Trial): StateReading[] | undefined {
  return state.readings?.filter(({ request, variables }) =>
    stateChecksOf(scenario)
      .map(({ check }) => identityOf(check, scenario))
      .some((wanted) => wanted.request === request && wanted.variables === variables),
  );
}

/** Readings that leave each of a scenario's `state` checks undecided, for a trial that must not reach its services. */
export function withheldReadings(scenario: Scenario, error: string): StateReading[] {
  return stateChecksOf(scenario).map(({ check, step }) => ({
    ...identityOf(check, scenario),
    step,
    url: check.url,
    error,
  }));
}

/** A read that fails leaves its own check undecided, and the others as they are. */
async function read(trial: Trial, target: Target): Promise<Answer> {
  const { state, scenario, io } = trial;
  const scope = conversationScope(scenario, state);
  let shown = target.url;
  try {
    return await traced(trial, { kind: "state" }, () => {
      const destination = destinationOf(target, agentOf(trial).config);
      // Without its id or its token, the request would read other records.
      const missing = uncapturedIn(JSON.stringify(destination), scope);
      if (missing) throw new Fault("agent_connection", `{{${missing}}} was never captured`);
      requireWholePath(target, scope);
      const { url, ...connection } = addressed(destination, scope);
      // Reports list an error once if every trial words it alike.
      shown = shownUrl(url).replaceAll(state.conversationId, "{{conversation_id}}");
      const request = {
        url,
        who: shown,
        method: "GET",
        timeoutMs: connection.timeout_seconds * 1000,
        maxBytes: Infinity,
        alsoReads: ABSENT_STATUSES,
        // A login page is not the record.
        redirect: "manual" as const,
      };
      return sendRequest(connection, request, ioOf(trial), (response, status) => answerOf(trial, response, status));
    });
  } catch (error) {
    if (!(error instanceof Fault) || io.signal.aborted) throw error;
    if (retryDelay(error.traits, state.retries, 0) !== undefined) throw error;
    return { url: shown, error: error.message };
  }
}

async function answerOf(
  { state }: Trial,
  { who: url, headers, chunks }: AgentResponse,
  status: number,
): Promise<Answer> {
  const room = Math.min(
    LIMITS.stateCharacters - JSON.stringify(state.readings ?? []).length,
    LIMITS.transcriptCharacters - (state.measured?.characters ?? 0),
  );
  let body = "";
  for await (const chunk of chunks) {
    body += chunk;
    if (body.length <= room) continue;
    const error = `${url} sent more than the ${LIMITS.stateCharacters} characters that one trial may read. Ask it for only the records that are checked`;
    return { url, error };
  }
  if (body.trim() === "") return { url, status };
  if (tryParseJson(body) !== undefined) return { url, status, body: parseKeepingIds(body) };
  // A login page, or a server's own page for a path that it does not know, says nothing of the data.
  const type = headers.get("content-type") ?? "";
  if (isHtml(body) || /html/i.test(type))
    return { url, error: `${url} answered HTTP ${status} with an HTML page. Check its \`url\` and \`headers\`` };
  if (/json/i.test(type)) return { url, error: `${url} answered with JSON that cannot be read: ${body}` };
  return { url, status, body: body.trim(), text: true };
}
