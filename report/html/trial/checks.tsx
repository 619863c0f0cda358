import { clipBytes, oneLine } from "../../text.ts";
import type { CheckView, TrialView } from "../../view/trial.ts";
import { Glyph } from "../parts.tsx";
import { Line, Text } from "../text.tsx";

const ORDER: CheckView["status"][] = ["failed", "errored", "passed", "skipped"];
const LABEL_BYTES = 120;

/** `trialId` sets the anchor apart from those of the page's other trials. */
export function checkAnchor(trialId: string, { index }: CheckView): string {
  return `${trialId}-c-${index}`;
}

export function errorAnchor(trialId: string): string {
  return `${trialId}-error`;
}

/** Why a check did not pass. */
export function reasonOf({ message, assertion, status }: CheckView): string {
  return message ?? `${assertion} ${status}`;
}

/** Why a trial has no verdict, for the place in the conversation where that happened. */
export function ErrorCard({ error, trialId }: { error: NonNullable<TrialView["error"]>; trialId: string }) {
  return (
    <div id={errorAnchor(trialId)} class="check errored" tabindex={-1}>
      <Glyph tone="errored" />
      <div>
        <b>{error.title}</b>
        <p>
          <Text of={error.message} />
        </p>
      </div>
    </div>
  );
}

/** One check's result, for its place in the conversation. */
export function CheckCard({ check, trialId }: { check: CheckView; trialId: string }) {
  const { status, assertion, message, expected, actual, score, evidence = [] } = check;
  const wrong = status === "failed" || status === "errored";
  const details = wrong ? { expected, actual, score } : { reason: message, score };
  return (
    <div id={checkAnchor(trialId, check)} class={`check ${status}`} tabindex={-1}>
      <Glyph tone={status} />
      <div>
        <p>
          {wrong ? (
            <b>
              <Text of={reasonOf(check)} />
            </b>
          ) : (
            <Line of={check.label} />
          )}
        </p>
        <dl>
          {Object.entries(details).map(
            ([name, value]) =>
              value !== undefined && (
                <>
                  <dt>{name}</dt>
                  <dd>
                    <Text of={String(value)} />
                  </dd>
                </>
              ),
          )}
          {evidence.map(({ turn, quote }) => (
            <>
              <dt>turn {turn}</dt>
              <dd>
                <q>
                  <Text of={quote} />
                </q>
              </dd>
            </>
          ))}
        </dl>
        <p class="quiet">
          {status === "skipped" && "not graded · "}
          {oneLine(`${assertion} · ${check.file}:${check.line}`)}
        </p>
      </div>
    </div>
  );
}

/** Every check at a glance, failures first, each leading to its place in the conversation. */
export function CheckList({ checks, trialId }: { checks: CheckView[]; trialId: string }) {
  if (checks.length === 0) return null;
  const sorted = checks.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const passed = checks.filter(({ status }) => status === "passed").length;
  return (
    <section class="panel">
      <h2>
        Checks <span class="quiet">{`${passed} of ${checks.length} passed`}</span>
      </h2>
      <ul class="checks">
        {sorted.map((check) => (
          <li>
            <Glyph tone={check.status} />
            <a href={`#${checkAnchor(trialId, check)}`}>
              <Line of={clipBytes(check.label, LABEL_BYTES)} />
              <p class="quiet">{oneLine(check.assertion)}</p>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
