import { isNode, isScalar, parseDocument, visit } from "yaml";
import type { Check, TrialResult } from "../../core/types/trial.ts";
import { clipBytes, oneLine, printable } from "../text.ts";
import { Glyph } from "./parts.tsx";

const ORDER: Check["status"][] = ["failed", "errored", "passed", "skipped"];
const LABEL_BYTES = 120;

/** The turn that a check concerns: its own, or the last that the judge quoted. */
export function turnOf({ turn, evidence }: Check): number | undefined {
  return turn ?? evidence?.at(-1)?.turn;
}

function subject(check: Check): string {
  if (check.expected !== undefined) return oneLine(check.expected);
  const words = check.assertion.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
  const value = writtenValue(check);
  return oneLine(value ? `${words}: ${value}` : `${words}, as line ${check.line} asks`);
}

/** A result holds only a check's first line, which may have other checks on it, or not all of this one. */
function writtenValue({ source, column }: Check): string | undefined {
  const document = parseDocument(source);
  let value: string | undefined;
  visit(document, {
    Pair(_, { key, value: node }) {
      if (!isNode(key) || !isNode(node) || !node.range || key.range?.[0] !== column - 1) return;
      const [start, end] = node.range;
      const isWhole = document.errors.every(({ pos }) => pos[0] < start || pos[0] > end);
      if (isWhole) value = isScalar(node) ? node.source : source.slice(start, end);
    },
  });
  return value;
}

export function CheckCard({ check, id }: { check: Check; id: string }) {
  const { status, assertion, message, expected, actual, score, evidence = [] } = check;
  const wrong = status === "failed" || status === "errored";
  const details = wrong ? { expected, actual, score } : { reason: message, score };
  return (
    <div id={id} class={`check ${status}`}>
      <Glyph tone={status} />
      <div>
        <p class="text">{wrong ? <b>{printable(message ?? `${assertion} ${status}`)}</b> : subject(check)}</p>
        <dl>
          {Object.entries(details).map(
            ([name, value]) =>
              value !== undefined && (
                <>
                  <dt>{name}</dt>
                  <dd class="text">{printable(String(value))}</dd>
                </>
              ),
          )}
          {evidence.map(({ turn, quote }) => (
            <>
              <dt>turn {turn}</dt>
              <dd>
                <q class="text">{printable(quote)}</q>
              </dd>
            </>
          ))}
        </dl>
        <p class="quiet">{oneLine(`${assertion} · ${check.file}:${check.line}`)}</p>
      </div>
    </div>
  );
}

/** Every check at a glance, failures first, each leading to its place in the conversation. */
export function CheckList({ trial: { checks }, id }: { trial: TrialResult; id: string }) {
  if (checks.length === 0) return null;
  const sorted = [...checks.entries()].sort(([, a], [, b]) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const passed = checks.filter(({ status }) => status === "passed").length;
  return (
    <section class="panel">
      <h2>
        Checks <span class="quiet">{`${passed} of ${checks.length} passed`}</span>
      </h2>
      <ul class="checks">
        {sorted.map(([at, check]) => (
          <li>
            <Glyph tone={check.status} />
            <a href={`#${id}-c-${at}`}>
              {clipBytes(subject(check), LABEL_BYTES)}
              <p class="quiet">{oneLine(check.assertion)}</p>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
