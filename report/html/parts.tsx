import type { Child } from "hono/jsx";
import type { RunSummary } from "../../core/types/run.ts";
import { oneLine, printable } from "../text.ts";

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
  return <ul class="facts">{of.map((fact) => fact && <li>{oneLine(fact)}</li>)}</ul>;
}

export function Notes({ of }: { of: Fact[] }) {
  return <>{of.map((note) => note && <p class="note text">{printable(note)}</p>)}</>;
}

/** In UTC, since a page is rendered once for readers anywhere. */
export function moment({ created_at }: RunSummary): string {
  return `${created_at.slice(0, 16).replace("T", " ")} UTC`;
}

export function revision({ branch, commit, dirty }: RunSummary): string {
  return oneLine([branch, commit?.slice(0, 7), dirty && "(uncommitted changes)"].filter(Boolean).join(" "));
}

export function milliseconds(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** A length in an SVG that stretches with the page. Style attributes are against the policy. */
export function share(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(2)}%`;
}
