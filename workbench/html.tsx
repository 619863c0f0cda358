// The HTML that the workbench's server makes, with the components of the report's pages.
import type { Entry } from "../core/types/transcript.ts";
import { renderDocument } from "../report/html/document.tsx";
import { GLYPHS, type Tone } from "../report/html/parts.tsx";
import { Conversation } from "../report/html/trial/conversation.tsx";
import { Message } from "../report/html/trial/messages.tsx";
import type { TrialView } from "../report/view/trial.ts";
import type { Look } from "./protocol.ts";

export const NAVIGATION = [
  { label: "Tests", href: "/tests" },
  { label: "Chat", href: "/chat" },
];

export const ASSETS = { stylesheet: "/workbench.css", script: "/workbench.js" };

/** A page before its script has run. `nonce` lets the editor add its style sheet. */
export function renderShell({ label, href }: (typeof NAVIGATION)[number], nonce: string): string {
  const navigation = [...NAVIGATION, { label: "History", href: "/history" }];
  return renderDocument(
    { title: label, navigation, current: href, assets: ASSETS },
    <div id="workbench" data-nonce={nonce}>
      <noscript>This page needs JavaScript. The history and the pages of runs do not.</noscript>
    </div>,
  );
}

export function renderEntry(entry: Entry): string {
  return `${<Message entry={entry} quotes={[]} />}`;
}

export function renderConversation(view: TrialView): string {
  return `${<Conversation view={view} trialId="latest" audio={{ missing: "The trial's page plays the recording." }} />}`;
}

export function lookOf(tone: Tone, label: string): Look {
  return { tone, label, glyph: GLYPHS[tone] };
}
