import type { TraceStep } from "../../../core/types/trial.ts";
import { milliseconds, oneLine, withCommas } from "../../text.ts";
import { share } from "../parts.tsx";

/** The smallest share of the width that a bar takes, so that an instant step still shows. */
const THINNEST = 0.02;

/** A bar for each request that a trial made. */
export function Timeline({ trace }: { trace: TraceStep[] }) {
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
        {trace.map((step) => (
          <>
            <tr>
              <td>{label(step)}</td>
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
                  {oneLine(step.fault)}
                </td>
              </tr>
            )}
          </>
        ))}
      </table>
    </section>
  );
}

function label({ kind, turn, name }: TraceStep): string {
  if (kind === "tool") return `${turn} ${oneLine(name ?? kind)}`;
  return kind === "agent" || kind === "simulator" ? `${turn} ${kind}` : kind;
}
