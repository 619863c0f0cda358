// What the pages have in common.
import type { Child } from "hono/jsx";
import { dateAndTime } from "../text.ts";
import type { SummaryView } from "../view/summary.ts";
import { Line, Text } from "./text.tsx";

/** Picks a colour and a glyph. */
export type Tone = "passed" | "failed" | "flaky" | "errored" | "skipped" | "running";

/** Colour is never the only sign of a status. */
export const GLYPHS: Record<Tone, string> = {
  passed: "✓",
  failed: "✕",
  flaky: "~",
  errored: "!",
  skipped: "–",
  running: "…",
};

export function Badge({ tone, children }: { tone: Tone; children: Child }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Glyph({ tone }: { tone: Tone }) {
  return (
    <span class={`glyph ${tone}`} role="img" aria-label={tone}>
      {GLYPHS[tone]}
    </span>
  );
}

type Fact = string | false | null | undefined;

export function Facts({ of }: { of: Fact[] }) {
  return (
    <ul class="facts">
      {of.map(
        (fact) =>
          fact && (
            <li>
              <Line of={fact} />
            </li>
          ),
      )}
    </ul>
  );
}

export function Notes({ of }: { of: Fact[] }) {
  return (
    <>
      {of.map(
        (note) =>
          note && (
            <p class="note">
              <Text of={note} />
            </p>
          ),
      )}
    </>
  );
}

/** The page's keyboard shortcuts, each with what it does. */
export function Keys({ of }: { of: Record<string, string> }) {
  return (
    <ul class="keys quiet scripted" aria-label="Keyboard shortcuts">
      {Object.entries(of).map(([key, action]) => (
        <li>
          <kbd>{key}</kbd> {action}
        </li>
      ))}
    </ul>
  );
}

/** When a run started. It is in UTC, since a page is rendered once for readers anywhere. */
export function startTime({ startedAt }: SummaryView): string {
  return `${dateAndTime(startedAt)} UTC`;
}

export function revision({ branch, commit, dirty }: SummaryView): string {
  return [branch, commit, dirty && "(uncommitted changes)"].filter(Boolean).join(" ");
}

/** A length in an SVG that stretches with the page. The Content Security Policy forbids style attributes. */
export function share(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(2)}%`;
}

/** The addresses that pages link to. Scenarios and trials are counted from 0, in the order of the result. */
export interface Links {
  run(runId: string): string;
  trial(runId: string, scenario: number, trial: number): string;
  /** Absent for a reader who may see one run only. */
  history?(query?: HistoryQuery): string;
  /** The top bar's links to pages that are served beside these. */
  navigation?: NavigationLink[];
}

/** Which history to show. An empty `branch` stands for runs that had none, and a `base` for a pull request's. */
export interface HistoryQuery {
  suite?: string;
  branch?: string;
  base?: string;
}

export interface NavigationLink {
  label: string;
  href: string;
}

export type TopBar = Pick<Links, "history" | "navigation">;

/** The top bar's links, of which the history is the last. */
export function navigationOf({ navigation = [], history }: TopBar, query?: HistoryQuery): NavigationLink[] {
  return history ? [...navigation, { label: "History", href: history(query) }] : navigation;
}

/** The id of a scenario's row on its run's page. */
export function scenarioAnchor(scenario: number): string {
  return `s-${scenario}`;
}

export function trialAnchor(scenario: number, trial: number): string {
  return `s-${scenario}-t-${trial}`;
}

export const OFFLINE_LINKS: Links = {
  run: () => "#run",
  trial: (_runId, scenario, trial) => `#${trialAnchor(scenario, trial)}`,
};
