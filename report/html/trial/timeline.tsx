import type { TraceStep } from "../../../core/types/trial.ts";
import { milliseconds, oneLine, withCommas } from "../../text.ts";
import { share } from "../parts.tsx";
import { Line } from "../text.tsx";

/** The smallest share of the width that a bar takes, so that an instant step still shows. */
const THINNEST = 0.02;
const DEEPEST_INDENT = 8;
const LONGEST_NAME = 40;

/** A bar for each request that a trial made, and for the agent's own model calls and spans, in order of start. */
export function Timeline({ trace, isCall }: { trace: TraceStep[]; isCall: boolean }) {
  if (trace.length === 0) return null;
  const end = trace.reduce((latest, step) => Math.max(latest, step.start_ms + step.duration_ms), 1);
  const counted = trace.some(({ tokens }) => tokens);
  return (
    <section class="panel">
      <h2>Timeline</h2>
      <table class="timeline">
        <tr>
          <th>Step</th>
          <td />
          <th class="number">Time</th>
          {counted && <th class="number">Tokens</th>}
        </tr>
        {trace
          .toSorted((a, b) => a.start_ms - b.start_ms)
          .map((step) => (
            <>
              <tr>
                <td>
                  {indentOf(step)}
                  {label(step)}
                </td>
                <td class="bar">
                  <svg aria-hidden="true">
                    <rect
                      class={step.fault ? "failed" : `step-${step.kind}`}
                      x={share(Math.min(step.start_ms, end * (1 - THINNEST)), end)}
                      width={share(Math.max(step.duration_ms, end * THINNEST), end)}
                      height="100%"
                      rx="2"
                    />
                  </svg>
                </td>
                <td class="number">{milliseconds(step.duration_ms)}</td>
                {counted && <td class="number">{step.tokens ? withCommas(step.tokens) : ""}</td>}
              </tr>
              {step.fault && (
                <tr>
                  <td class="fault" colspan={counted ? 4 : 3}>
                    <Line of={step.fault} />
                  </td>
                </tr>
              )}
            </>
          ))}
      </table>
      {isCall && (
        <p class="quiet">On a call, a step includes the caller's speech, the final pause and transcription.</p>
      )}
    </section>
  );
}

/** A page's policy forbids inline styles, so spaces that do not collapse make the indent. */
function indentOf({ kind, depth = kind === "model" ? 1 : 0 }: TraceStep): string {
  return "\u00a0\u00a0".repeat(Math.min(depth, DEEPEST_INDENT));
}

function shortName(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME).toWellFormed()}…` : name;
}

function label({ kind, turn, name }: TraceStep): string {
  if (kind === "tool") return `${turn} ${oneLine(name ?? kind)}`;
  if (kind === "model" || kind === "span") return shortName(oneLine(name || kind));
  return kind === "agent" || kind === "simulator" ? `${turn} ${kind}` : kind;
}
